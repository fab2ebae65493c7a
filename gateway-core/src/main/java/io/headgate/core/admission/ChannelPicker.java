package io.headgate.core.admission;

import io.headgate.core.budget.Seconds;
import io.headgate.core.call.Placement;
import io.headgate.core.call.WaitCause;
import io.headgate.core.retry.Circuit;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * Finds the target that a call can go to now: by priority, then by weight and headroom. With room to spare it looks at
 * one target, however many there are. The scheduler's lock owns it.
 */
final class ChannelPicker {
    /** With this much of every budget left, weight alone decides. */
    private static final double AMPLE_HEADROOM = 0.5;

    /** A call waits this long for a preferred tier before it spills to the next, which may cost more. */
    private static final long SPILL_NANOS = Seconds.toNanos(0.25);

    /** A slow start says nothing about the preferred tier's capacity, so it is waited out. */
    private static final long COLD_SPILL_NANOS = Seconds.toNanos(1);

    private final RandomGenerator random;
    private final Hold hold = new Hold();
    private final Hold soonest = new Hold();
    private @Nullable ProviderChannel soonestChannel;
    private @Nullable Target lastResort;
    private boolean usable;
    private long round;

    ChannelPicker(RandomGenerator random) {
        this.random = random;
    }

    /** Lets all claims lapse. */
    void beginRound() {
        round++;
    }

    /** Whether a waiting call is held by something that an event on {@code target} may have changed. */
    boolean isWatched(Target target) {
        boolean watched = target.channel().claim.isWatched(round);
        for (int i = 0; i < target.pools().size(); i++) {
            watched |= target.pools().get(i).claim.isWatched(round);
        }
        return watched;
    }

    /** Returns null when the call must wait; {@link #claimSoonest} then says for what. */
    @Nullable
    Target pick(Admission call, int rank, long now) {
        soonest.clear(Hold.UNKNOWN);
        soonestChannel = null;
        lastResort = null;
        usable = false;
        boolean near = call.spec().placement() instanceof Placement.Near;
        double point = point(call.spec().placement());
        for (int i = 0; i < call.route.tiers.size(); i++) {
            Target target = pick(call, rank, call.route.tiers.get(i), point, near, now);
            if (target != null) {
                return target;
            }
            long patience = soonest.cause == WaitCause.COLD_START ? COLD_SPILL_NANOS : SPILL_NANOS;
            boolean working = soonest.cause != WaitCause.PAUSED && soonest.cause != WaitCause.NO_CHANNEL;
            if (working
                    && call.failedOn == null
                    && soonest.untilNanos - now
                            <= Math.min(patience - call.waitedNanos(now), call.waitLeftNanos(now))) {
                return null;
            }
        }
        return lastResort;
    }

    private double point(Placement placement) {
        return placement instanceof Placement.Near near
                ? ((near.conversationKey() * 0x9E3779B97F4A7C15L) >>> 11) * 0x1.0p-53
                : random.nextDouble();
    }

    /** The target that weight draws if it has ample room, or else the better of the first two that the call fits. */
    private @Nullable Target pick(Admission call, int rank, Route.Tier tier, double point, boolean near, long now) {
        int count = tier.targets.size();
        int drawn = tier.indexAt(point);
        Target first = null;
        double firstHeadroom = 0;
        for (int i = 0; i < count; i++) {
            Target target = tier.targets.get((drawn + i) % count);
            if (!fits(call, rank, target, now)) {
                continue;
            }
            if (target.channel() == call.failedOn || target.isFlaky(now)) {
                lastResort = lastResort == null || lastResort.channel() == call.failedOn ? target : lastResort;
                continue;
            }
            if (near || count == 1) {
                return target;
            }
            double headroom = Math.min(
                    TokenGate.headroom(target, now), target.channel().slots.headroom());
            if (first != null) {
                return headroom > firstHeadroom ? target : first;
            }
            if (headroom >= AMPLE_HEADROOM) {
                return target;
            }
            first = target;
            firstHeadroom = headroom;
        }
        return first;
    }

    private boolean fits(Admission call, int rank, Target target, long now) {
        ProviderChannel channel = target.channel();
        if (channel.drained
                || call.tooLargeFor.contains(target.account())
                || TokenGate.tooSmall(target, call.estimate, now) != null) {
            return false;
        }
        hold.clear(now);
        hold.extend(channel.circuit.readyAt(now), WaitCause.NO_CHANNEL);
        usable |= !hold.isHeld() || channel.circuit.state(now) != Circuit.State.PARKED;
        if (!hold.isHeld()) {
            hold.extend(channel.slots.readyAt(rank, now), WaitCause.CONCURRENCY);
        }
        if (hold.isHeld()) {
            channel.claim.watch(round);
        } else if (isClaimed(target, rank)) {
            return false;
        } else {
            TokenGate.check(target, call, rank, hold, now);
            if (!hold.isHeld()) {
                return true;
            }
            target.pools().forEach(pool -> pool.claim.watch(round));
        }
        if (soonestChannel == null || hold.untilNanos < soonest.untilNanos) {
            soonest.copy(hold);
            soonestChannel = channel;
        }
        return false;
    }

    private boolean isClaimed(Target target, int rank) {
        for (int i = 0; i < target.pools().size(); i++) {
            if (target.pools().get(i).claim.excludes(round, rank)) {
                return true;
            }
        }
        return false;
    }

    /** After a pick that found nothing: whether any target could ever take the call. */
    boolean sawUsableTarget() {
        return usable;
    }

    /**
     * After a pick that found nothing: keeps the pool where the call will fit soonest for it, so that smaller calls
     * cannot starve it, and returns that hold. It is not {@linkplain Hold#isHeld held} when others have claimed all.
     */
    Hold claimSoonest(Admission call, int rank, long now) {
        if (soonest.pool != null && !soonest.leavesGap) {
            soonest.leavesGap =
                    call.mayYield(now) && soonest.untilNanos - now > Hold.PROMPT_NANOS - call.waitedNanos(now);
            soonest.pool.claim.stake(round, soonest.leavesGap ? rank + 1 : rank);
        }
        if (soonestChannel != null && (soonest.pool != null || soonest.cause == WaitCause.CONCURRENCY)) {
            soonestChannel.heldBy(soonest.limit, now);
        }
        return soonest;
    }
}
