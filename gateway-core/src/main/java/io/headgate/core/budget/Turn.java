package io.headgate.core.budget;

import io.headgate.core.provider.Reading;
import org.jspecify.annotations.Nullable;

/**
 * When a fixed window turns. A reset is counted from some moment of its call, and may be rounded, so each only bounds
 * the turn. The bounds are narrowed by every reading, and carried from one window to the next. The scheduler's lock
 * owns it.
 */
final class Turn {
    /** Where a reading belongs. */
    enum Sighting {
        EARLIER_WINDOW,
        THIS_WINDOW,
        NEW_WINDOW,
        /** Its reset has moved on before the window could have ended. */
        SLID
    }

    /** What the bounds widen by at each turn, since clocks differ. */
    private static final long DRIFT_NANOS = Seconds.toNanos(0.002);

    /** Longer than a call or a reply takes on the wire. */
    private static final long TRANSIT_NANOS = Seconds.toNanos(0.1);

    /** One reply that was slow on the wire looks like a reading made on arrival, so it takes this share of them. */
    private static final double USUAL_SHARE = 0.3;

    private static final double MEMORY_READINGS = 8;

    private static final long MIN_STEP_NANOS = Seconds.toNanos(0.02);

    private long earliestNanos;
    private long latestNanos = Long.MAX_VALUE;

    /** The same bounds for the turn that began this window. */
    private long beganAfterNanos;

    private long beganByNanos;

    /** Whether a reading of this window has been seen. */
    private boolean sighted;

    /** The bound on this window's turn that holds however slow the wire is. */
    private long surelyByNanos = Long.MAX_VALUE;

    /** The share of recent readings that were old by the time they came. */
    private double agedShare;

    long earliestNanos() {
        return earliestNanos;
    }

    /** {@link Long#MAX_VALUE} until a reading bounds it. */
    long latestNanos() {
        return latestNanos;
    }

    /** A step of the way from now to the turn. */
    long partWayAt(long now) {
        return latestNanos == Long.MAX_VALUE
                ? Long.MAX_VALUE
                : Math.min(latestNanos, now + Math.max(MIN_STEP_NANOS, (latestNanos - now) / 8));
    }

    long beganAfterNanos() {
        return beganAfterNanos;
    }

    long beganByNanos() {
        return beganByNanos;
    }

    void expect(long earliest, long latest) {
        earliestNanos = earliest;
        latestNanos = latest;
    }

    /** Begins the next window. Its turn is foretold only if {@code regular}, and if no whole window stood idle. */
    void pass(long lengthNanos, boolean regular, long now) {
        boolean inStep = regular && now - latestNanos < lengthNanos;
        beganAfterNanos = earliestNanos;
        beganByNanos = latestNanos;
        sighted = false;
        surelyByNanos = Long.MAX_VALUE;
        if (inStep) {
            expect(earliestNanos + lengthNanos - DRIFT_NANOS, latestNanos + lengthNanos + DRIFT_NANOS);
        } else {
            expect(now, now + lengthNanos);
        }
    }

    Sighting observe(Reading reading, long sentNanos, long lengthNanos, boolean regular, long now) {
        long rounding = Math.max(0, reading.resetRoundingNanos());
        long earliest = Math.max(sentNanos, sentNanos + reading.resetNanos() - rounding);
        long latest = now + reading.resetNanos() + rounding;
        long surelyBy = latest;
        if (sighted && earliest <= latestNanos) {
            agedShare += ((isAged(reading, now) ? 1 : 0) - agedShare) / MEMORY_READINGS;
            if (samplingOf(reading, sentNanos, now) == Sampling.ON_ARRIVAL) {
                latest = Math.min(latest, sentNanos + TRANSIT_NANOS + reading.resetNanos() + rounding);
            }
        }
        // Which window an earlier call was in is not known.
        beganByNanos = latestNanos == Long.MAX_VALUE ? sentNanos : beganByNanos;
        if (sentNanos < beganByNanos) {
            // If the window before was still running when the call left, this one began later.
            if (regular && latest < earliestNanos) {
                earliestNanos = Math.min(latestNanos, Math.max(earliestNanos, sentNanos + lengthNanos));
            }
            return Sighting.EARLIER_WINDOW;
        }
        Sighting sighting = Sighting.THIS_WINDOW;
        if (earliest > latestNanos && now >= earliestNanos) {
            latestNanos = Math.min(latestNanos, now);
            pass(lengthNanos, regular, now);
            beganByNanos = sentNanos;
            sighting = Sighting.NEW_WINDOW;
        }
        if (earliest <= latestNanos && latest >= earliestNanos) {
            expect(Math.max(earliestNanos, earliest), Math.min(latestNanos, latest));
            surelyByNanos = Math.min(surelyByNanos, surelyBy);
        } else {
            sighting = sighted && earliest > surelyByNanos ? Sighting.SLID : Sighting.NEW_WINDOW;
            expect(earliest, latest);
            surelyByNanos = surelyBy;
        }
        sighted = true;
        return sighting;
    }

    /** When a reading of this window was made, or null if its reset fits both ends of its call. */
    @Nullable
    Sampling samplingOf(Reading reading, long sentNanos, long now) {
        if (reading.resetNanos() <= 0 || Reset.isRough(reading)) {
            return null;
        }
        if (isAged(reading, now)) {
            return agedShare > USUAL_SHARE ? Sampling.ON_ARRIVAL : null;
        }
        return sentNanos + reading.resetNanos() + slackNanos(reading) < earliestNanos ? Sampling.ON_REPLY : null;
    }

    private boolean isAged(Reading reading, long now) {
        return now + reading.resetNanos() - slackNanos(reading) > latestNanos;
    }

    private static long slackNanos(Reading reading) {
        return Math.max(0, reading.resetRoundingNanos()) + TRANSIT_NANOS;
    }
}
