package io.headgate.sim.provider;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.headgate.core.call.CallSize;
import io.headgate.core.provider.Meter;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/** One account at a provider. Not thread-safe. {@code now} is in nanoseconds from its start and never goes back. */
public final class SimProvider {
    /** What is charged for a call that names no cap, where caps are charged. */
    private static final long DEFAULT_CAP = 16;

    private static final double OTHER_USER_CALLS_PER_SECOND = 8;

    private final ProviderSpec spec;
    private final RandomGenerator random;
    private final long startEpochMillis;
    private final Rejections rejections;
    private final List<Allowance> allowances;
    private final List<Allowance> published;

    private ProviderSpec.@Nullable LimitChange pendingChange;
    private long nextOtherUserCall;
    private long lastNanos;
    private double busySlotNanos;
    private long calls;
    private long throttled;
    private long failed;
    private int inFlight;
    private int peakInFlight;

    public SimProvider(ProviderSpec spec, RandomGenerator random, long startEpochMillis) {
        this.spec = spec;
        this.random = random;
        this.startEpochMillis = startEpochMillis;
        rejections = new Rejections(spec);
        allowances = spec.quotas.stream()
                .map(quota -> Allowance.of(quota, spec.startingLevels.getOrDefault(quota.meter(), 1.0), random))
                .toList();
        published = allowances.stream().filter(each -> !each.quota.slice()).toList();
        pendingChange = spec.limitChange;
        nextOtherUserCall = spec.otherUserShare > 0 ? 0 : Long.MAX_VALUE;
    }

    public Latency latency() {
        return spec.latency;
    }

    public Answer admit(Work work, long now) {
        advance(now);
        calls++;
        Answer fault = fault(now);
        if (fault != null) {
            failed++;
            return fault;
        }
        double ratio = spec.tokenizerRatio * (1 + spec.tokenizerNoise * random.nextGaussian());
        long inputTokens = Math.max(1, Math.round(work.promptTokens() * ratio));
        Answer refusal = refusal(work, inputTokens, now);
        if (refusal != null) {
            throttled++;
            return refusal;
        }
        allowances.forEach(allowance -> allowance.charge((double) costOnArrival(allowance, work, inputTokens)));
        inFlight++;
        peakInFlight = Math.max(peakInFlight, inFlight);
        return new Answer.Accepted(work, inputTokens, sampleHeaders(now));
    }

    /** The rate-limit headers of a reply that is sent now. */
    public Map<String, String> headers(Answer.Accepted call, long now) {
        if (!spec.headersSampledLate) {
            return call.headers();
        }
        advance(now);
        return sampleHeaders(now);
    }

    /** Ends a call, which has produced less than it would have if its caller left. */
    public void finish(Answer.Accepted call, long producedTokens, long now) {
        advance(now);
        inFlight--;
        long correction = switch (spec.outputCharge) {
            case FREE, CAP -> 0;
            case CAP_REFUNDED -> producedTokens - outputOnArrival(call.work());
            case ACTUAL -> producedTokens;
        };
        for (Allowance allowance : allowances) {
            Meter meter = allowance.quota.meter();
            if (meter == Meter.TOKENS || meter == Meter.OUTPUT_TOKENS) {
                allowance.charge((double) correction);
            }
        }
    }

    public ProviderStats stats(long now) {
        advance(now);
        Map<String, Consumption> consumption = new TreeMap<>();
        published.forEach(allowance -> consumption.put(allowance.quota.label(), allowance.consumption()));
        if (spec.concurrencyCap != Integer.MAX_VALUE) {
            consumption.put("concurrency", new Consumption(busySlotNanos, (double) spec.concurrencyCap * now));
        }
        return new ProviderStats(calls, throttled, failed, inFlight, peakInFlight, consumption);
    }

    private @Nullable Answer fault(long now) {
        for (ProviderSpec.Outage outage : spec.outages) {
            if (now >= outage.fromNanos() && now < outage.toNanos()) {
                return outage.unreachable() ? new Answer.Unreachable() : rejections.outage();
            }
        }
        return random.nextDouble() < spec.failureRate ? rejections.serverError() : null;
    }

    private @Nullable Answer refusal(Work work, long inputTokens, long now) {
        Allowance tightest = null;
        long longestWait = 0;
        for (Allowance allowance : allowances) {
            long cost = costOnArrival(allowance, work, inputTokens);
            if (cost > allowance.limit && !allowance.quota.slice()) {
                return rejections.tooLarge(sampleHeaders(now), allowance, cost);
            }
            long wait = allowance.nanosUntil((double) Math.max(1, cost));
            if (wait > longestWait) {
                longestWait = wait;
                tightest = allowance;
            }
        }
        if (tightest != null) {
            long cost = costOnArrival(tightest, work, inputTokens);
            return rejections.overQuota(sampleHeaders(now), tightest, cost, longestWait);
        }
        return inFlight >= spec.concurrencyCap ? rejections.tooManyRequests(sampleHeaders(now)) : null;
    }

    private long costOnArrival(Allowance allowance, Work work, long inputTokens) {
        return switch (allowance.quota.meter()) {
            case REQUESTS -> 1;
            case INPUT_TOKENS -> inputTokens;
            case OUTPUT_TOKENS -> outputOnArrival(work);
            case TOKENS -> inputTokens + outputOnArrival(work);
        };
    }

    private long outputOnArrival(Work work) {
        return switch (spec.outputCharge) {
            case FREE, ACTUAL -> 0;
            case CAP, CAP_REFUNDED -> work.maxTokens() == CallSize.NO_CAP ? DEFAULT_CAP : work.maxTokens();
        };
    }

    private Map<String, String> sampleHeaders(long now) {
        Map<String, String> headers = new LinkedHashMap<>();
        spec.headerStyle.describe(published, startEpochMillis + NANOSECONDS.toMillis(now), headers);
        return headers;
    }

    /** Plays what the provider and its other user did since the last call, in order of time. */
    private void advance(long now) {
        ProviderSpec.LimitChange change = pendingChange;
        if (change != null && change.atNanos() <= now) {
            pendingChange = null;
            advance(change.atNanos());
            allowances.forEach(allowance -> allowance.setLimit(Math.floor(allowance.limit * change.factor())));
        }
        double meanGapNanos = 1e9 / OTHER_USER_CALLS_PER_SECOND;
        while (nextOtherUserCall <= now) {
            double nanosOfRefill = spec.otherUserShare * meanGapNanos * random.nextDouble(0.2, 1.8);
            for (Allowance allowance : allowances) {
                allowance.advance(nextOtherUserCall);
                allowance.chargeOtherUser(allowance.limit * nanosOfRefill / allowance.periodNanos);
            }
            nextOtherUserCall += (long) (meanGapNanos * random.nextExponential());
        }
        allowances.forEach(allowance -> allowance.advance(now));
        busySlotNanos += (double) inFlight * (now - lastNanos);
        lastNanos = now;
    }
}
