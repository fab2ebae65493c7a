package io.headgate.core.budget;

import io.headgate.core.provider.Reading;
import java.util.function.LongToDoubleFunction;
import org.jspecify.annotations.Nullable;

/**
 * Works out from a budget's headers how it refills: as a bucket unless they refute that ({@link BucketLine}), or else
 * as a {@link Window}. The scheduler's lock owns it.
 */
final class Refill {
    static final double MINUTE_SECONDS = 60;

    /** Waiting for less would wake the scheduler for next to nothing. */
    static final long MIN_WAIT_NANOS = Seconds.toNanos(0.001);

    /** A reply later than this is set against a window that the ledger has partly forgotten. */
    private static final double LONG_CALL_SECONDS = 20;

    final Window window;
    private final BucketLine line;
    private double limit;
    private double statedSeconds;
    private double windowSeconds;
    private Shape shape = Shape.BUCKET;

    /** {@code chargedSince} is what this gateway has been charged since a given time. */
    Refill(long limit, double windowSeconds, LongToDoubleFunction chargedSince) {
        this.limit = limit;
        this.windowSeconds = windowSeconds;
        this.line = new BucketLine(limit, windowSeconds);
        this.window = new Window(chargedSince);
    }

    void restoreBucket(double capacityShare) {
        line.restore(capacityShare);
    }

    void restoreSlidingWindow(long now) {
        shape = Shape.SLIDING_WINDOW;
        line.voteAgainst();
        window.restoreSliding(windowSeconds, now);
    }

    void restoreFixedWindow(long turnNanos) {
        shape = Shape.FIXED_WINDOW;
        line.voteAgainst();
        window.restoreFixed(windowSeconds, turnNanos);
    }

    Shape shape() {
        return shape;
    }

    double limit() {
        return limit;
    }

    double capacity() {
        return line.isRefuted() ? limit : limit * line.capacityShare();
    }

    double windowSeconds() {
        return windowSeconds;
    }

    double limitPerSecond() {
        return limit / windowSeconds;
    }

    /** What is added continuously, which in a window is nothing. */
    double perSecond() {
        return shape == Shape.BUCKET ? limitPerSecond() : 0;
    }

    /** By when a fixed window will have turned; {@link Long#MAX_VALUE} for any other shape. */
    long turnsAt() {
        return shape == Shape.FIXED_WINDOW ? window.turn.latestNanos() : Long.MAX_VALUE;
    }

    /** How far back the ledger must reach to follow it. */
    double memorySeconds() {
        return shape == Shape.BUCKET ? 0 : Math.min(windowSeconds, MINUTE_SECONDS) + LONG_CALL_SECONDS;
    }

    /** Whether two readings have been far enough apart to tell a bucket from a window. */
    boolean isKnown() {
        return line.isDecided();
    }

    /** Whether what is held back is soon lost. */
    boolean isShortWindow() {
        return shape == Shape.FIXED_WINDOW && windowSeconds < MINUTE_SECONDS;
    }

    Turn.Sighting observe(Reading reading, long sentNanos, long now) {
        limit = reading.limit();
        statedSeconds = reading.windowNanos() > 0 ? Seconds.of(reading.windowNanos()) : statedSeconds;
        if (reading.resetNanos() > 0 && reading.remaining() < limit) {
            line.observe(reading, Seconds.of(now - sentNanos));
            window.measure(reading);
        }
        Turn.Sighting sighting = line.isRefuted() && reading.resetNanos() >= 0
                ? window.observe(reading, sentNanos, now)
                : Turn.Sighting.THIS_WINDOW;
        shape = line.isRefuted() ? window.shape() : Shape.BUCKET;
        windowSeconds = statedSeconds > 0 ? statedSeconds : measuredSeconds();
        return sighting;
    }

    private double measuredSeconds() {
        if (!line.isRefuted()) {
            return line.windowSeconds();
        }
        return shape == Shape.BUCKET ? Math.max(MINUTE_SECONDS, window.seconds()) : window.seconds();
    }

    /** When a reading was made, if its reset shows that; otherwise null. */
    @Nullable
    Sampling samplingOf(Reading reading, long sentNanos, long now) {
        return shape == Shape.FIXED_WINDOW ? window.turn.samplingOf(reading, sentNanos, now) : null;
    }
}
