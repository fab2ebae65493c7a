package io.headgate.core.admission;

import io.headgate.core.budget.Budget;
import io.headgate.core.budget.Debit;
import io.headgate.core.budget.Seconds;
import io.headgate.core.budget.Throttle;
import io.headgate.core.call.Outcome;
import io.headgate.core.call.Usage;
import io.headgate.core.provider.Failure;
import io.headgate.core.provider.Reading;
import io.headgate.core.retry.Circuit;
import java.util.List;

/** Applies what a provider's answers say to the channel's budgets, slots and health. */
final class Feedback {
    private static final int TOO_MANY_REQUESTS = 429;

    /** The rest after a 429 that gives no hint, and that no budget accounts for. */
    private static final long REST_NANOS = Seconds.toNanos(1);

    /** Enough while the provider is running other calls, and so is not refusing everything. */
    private static final long SHORT_REST_NANOS = Seconds.toNanos(0.25);

    /** The next call to end makes room. */
    private static final long CROWDED_REST_NANOS = Seconds.toNanos(0.1);

    private static final long QUOTA_REST_NANOS = Seconds.toNanos(60);
    private static final long OUTAGE_REST_NANOS = Seconds.toNanos(3);

    private static final double COLD_SECONDS = 8;

    private Feedback() {}

    static void headers(Ticket ticket, int status, List<Reading> readings, long now) {
        Admission call = ticket.admission;
        ticket.target
                .channel()
                .circuit
                .silence()
                .answered(call.client, call.spec().streamed(), ticket.grantedNanos, now);
        if (status == TOO_MANY_REQUESTS) {
            TokenGate.refund(ticket, now);
        }
        if (ticket.debits.length == 0) {
            return;
        }
        SharedPool model = ticket.target.pools().getFirst();
        boolean known = model.pool.isReported();
        model.pool.observe(ticket.debits[0], readings, now);
        if (!known && model.pool.isReported()) {
            model.slowStart.reported(now);
        } else if (status < 400) {
            model.slowStart.accepted(ticket.admission.rank, now);
        }
    }

    /** Settles the ticket's debits, and returns the usage that they were settled against. */
    static Usage finished(Ticket ticket, Outcome outcome, long now) {
        Usage usage = switch (outcome) {
            case Outcome.Completed(Usage used) -> {
                ticket.admission.history.record(ticket.admission.spec().size(), used);
                ticket.target.channel().slots.completed(ticket, now);
                ticket.target.channel().circuit.succeeded(ticket.number, ticket.grantedNanos, now);
                if (ticket.debits.length > 0) {
                    ticket.target.pools().getFirst().succeeded();
                }
                yield used;
            }
            case Outcome.Failed(Failure failure) -> {
                failed(ticket, failure, false, now);
                yield Usage.NONE;
            }
            case Outcome.Broken(Failure failure, Usage used) -> {
                failed(ticket, failure, used.outputTokens() > 0, now);
                yield used;
            }
            case Outcome.Cancelled(Usage used) -> {
                abandoned(ticket);
                gaveUp(ticket, now);
                yield used;
            }
            case Outcome.Unused _ -> {
                TokenGate.refund(ticket, now);
                abandoned(ticket);
                yield Usage.NONE;
            }
        };
        TokenGate.settle(ticket, usage, now);
        return usage;
    }

    private static void gaveUp(Ticket ticket, long now) {
        Admission call = ticket.admission;
        ticket.target
                .channel()
                .circuit
                .silence()
                .gaveUp(call.client, call.spec().streamed(), ticket.grantedNanos, now);
    }

    /** The attempt ended in a way that says nothing about the channel. */
    private static void abandoned(Ticket ticket) {
        if (ticket.probe) {
            ticket.target.channel().circuit.probeAbandoned();
        }
    }

    /** {@code worked} is whether the provider had begun to answer, and so has charged for the call. */
    private static void failed(Ticket ticket, Failure failure, boolean worked, long now) {
        Circuit circuit = ticket.target.channel().circuit;
        if (!worked && isFree(failure.kind())) {
            TokenGate.refund(ticket, now);
        }
        switch (failure.kind()) {
            case RATE_LIMITED, RAMP_LIMITED -> {
                abandoned(ticket);
                throttled(ticket, failure, now);
            }
            case OUT_OF_QUOTA -> circuit.park("the account is out of money or quota", ticket.probe, now);
            case MODEL_OUT_OF_QUOTA -> {
                abandoned(ticket);
                restModel(ticket, Math.max(failure.retryAfterNanos(), QUOTA_REST_NANOS), now);
            }
            case BAD_KEY -> circuit.park("the provider refused its key", ticket.probe, now);
            case NEVER_FITS, OPTION_REFUSED, CALLER_FAULT -> abandoned(ticket);
            case MODEL_UNAVAILABLE, UNAFFORDABLE -> {
                abandoned(ticket);
                modelFailed(ticket, failure, now);
            }
            case OVERLOADED, SERVER_ERROR, TIMEOUT, CONNECTION_LOST, UNREACHABLE -> {
                // How long a stream ran before it broke says nothing of how long a probe must last.
                long tookNanos = worked ? 0 : now - ticket.grantedNanos;
                circuit.failed(ticket.number, ticket.admission.attempts, ticket.probe, tookNanos, now);
                pause(ticket, failure.retryAfterNanos(), now);
            }
        }
    }

    /** Refunding what the provider kept would invent capacity, so a failure that it may have charged for stands. */
    private static boolean isFree(Failure.Kind kind) {
        return switch (kind) {
            case RATE_LIMITED,
                    RAMP_LIMITED,
                    OUT_OF_QUOTA,
                    MODEL_OUT_OF_QUOTA,
                    NEVER_FITS,
                    UNAFFORDABLE,
                    MODEL_UNAVAILABLE,
                    OVERLOADED,
                    BAD_KEY,
                    UNREACHABLE -> true;
            case CALLER_FAULT, OPTION_REFUSED, SERVER_ERROR, TIMEOUT, CONNECTION_LOST -> false;
        };
    }

    private static void modelFailed(Ticket ticket, Failure failure, long now) {
        if (ticket.debits.length == 0) {
            return;
        }
        SharedPool model = ticket.target.pools().getFirst();
        if (failure.kind() == Failure.Kind.UNAFFORDABLE) {
            model.health().couldNotAfford();
        } else if (model.health().failed(ticket.admission.attempts, model.pool.inFlight() - 1)) {
            restModel(ticket, Math.max(failure.retryAfterNanos(), OUTAGE_REST_NANOS), now);
        } else {
            pause(ticket, failure.retryAfterNanos(), now);
        }
    }

    private static void throttled(Ticket ticket, Failure failure, long now) {
        if (ticket.debits.length == 0) {
            return;
        }
        SharedPool model = ticket.target.pools().getFirst();
        Debit refused = ticket.debits[0];
        boolean hinted = failure.retryAfterNanos() != Reading.UNKNOWN;
        if (failure.kind() == Failure.Kind.RAMP_LIMITED) {
            restModel(ticket, hinted ? failure.retryAfterNanos() : REST_NANOS, now);
            return;
        }
        long rest = 0;
        if (!model.pool.explainThrottle(refused, now)) {
            rest = inferLimit(ticket, model, failure, now);
            spareColdPools(ticket.admission.route, failure.retryAfterNanos(), now);
        }
        pause(ticket, hinted ? failure.retryAfterNanos() : rest, now);
    }

    /** A pause sends the first class to the route's other pools, and any that are new may be as near their limit. */
    private static void spareColdPools(Route route, long pauseNanos, long now) {
        for (Target target : route.targets) {
            SharedPool other = target.pools().getFirst();
            if (pauseNanos > 0
                    && !other.pool.isReported()
                    && other.pool.demand().ageSeconds(now) < COLD_SECONDS
                    && target.channel().slots.limit() == ChannelSlots.NO_LIMIT) {
                other.slowStart.yieldUntil(now + Math.min(pauseNanos, REST_NANOS));
            }
        }
    }

    /** Learns what it can from a 429 that the headers do not explain, and returns how long to rest without a hint. */
    private static long inferLimit(Ticket ticket, SharedPool model, Failure failure, long now) {
        ChannelSlots slots = ticket.target.channel().slots;
        SharedPool configured = ticket.target.account().configured();
        // With few calls running, a rate limit often refuses at the same count by chance.
        boolean atRate = configured != null && configured.pool.isAtConfiguredRate(now);
        boolean crowded = (!atRate || slots.learned.limit() != ChannelSlots.NO_LIMIT)
                && slots.explainThrottle(
                        ticket, failure, model.pool.couldBeSliced(ticket.debits[0], failure, now), now);
        boolean alone = ticket.admission.route.targets.size() == 1;
        inferLimit(ticket.target.account(), model, new Throttle(ticket.debits[0], failure, crowded, alone), now);
        model.throttles = model.throttles.plusOne(failure.meter(), crowded);
        return crowded ? CROWDED_REST_NANOS : model.pool.inFlight() > 1 ? SHORT_REST_NANOS : REST_NANOS;
    }

    /** The part of that lesson which holds on every replica. */
    static void inferLimit(Account account, SharedPool model, Throttle throttle, long now) {
        SharedPool configured = account.configured();
        List<Budget> configuredLimits = configured == null ? List.of() : configured.pool.budgets();
        if (configured != null && !throttle.crowded()) {
            configured.pool.assumeEmpty(now);
        }
        boolean guarded = model.pool.inferLimit(throttle, configuredLimits, now);
        if (guarded || throttle.crowded()) {
            model.slowStart.end();
        } else {
            model.slowStart.restart(model.pool.inFlight());
        }
    }

    /** The calls that wait meanwhile must not all go when the rest ends. */
    private static void restModel(Ticket ticket, long nanos, long now) {
        if (ticket.debits.length > 0) {
            SharedPool model = ticket.target.pools().getFirst();
            pause(ticket, nanos, now);
            model.slowStart.restart(0);
            model.slowStartFromNanos = model.pool.pausedUntilNanos();
        }
    }

    private static void pause(Ticket ticket, long nanos, long now) {
        if (nanos > 0 && ticket.debits.length > 0) {
            ticket.target.pools().getFirst().pool.pauseUntil(now + nanos);
        }
    }
}
