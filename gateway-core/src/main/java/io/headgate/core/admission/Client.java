package io.headgate.core.admission;

import io.headgate.core.budget.Bucket;
import io.headgate.core.budget.Estimate;
import io.headgate.core.budget.Seconds;
import io.headgate.core.budget.UsageHistory;
import io.headgate.core.call.RefusalReason;
import io.headgate.core.call.Usage;
import io.headgate.core.config.ClientConfig;
import io.headgate.core.config.Limits;
import io.headgate.core.provider.Meter;
import io.headgate.core.provider.Reading;
import io.headgate.core.status.SchedulerStatus;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One tenant: its own quota, its calls in the gateway, and how they have turned out. The scheduler's lock owns it. */
final class Client {
    private static final int MAX_MODELS_REMEMBERED = 32;

    private final Map<String, UsageHistory> histories = new HashMap<>(2);
    private ClientConfig config;

    @Nullable
    Bucket requests;

    @Nullable
    Bucket tokens;

    /** Null outside a fleet, and for a client with no quota. */
    @Nullable
    FleetClient fleet;

    /** Calls let in and not yet over, waiting or running. */
    private int open;

    private int running;

    Client(ClientConfig config, long now) {
        this.config = config;
        configure(config, now);
    }

    void configure(ClientConfig newConfig, long now) {
        config = newConfig;
        requests = perMinute(requests, newConfig.limits().rpm(), now);
        tokens = perMinute(tokens, newConfig.limits().tpm(), now);
    }

    private static @Nullable Bucket perMinute(@Nullable Bucket bucket, long limit, long now) {
        if (limit == Limits.UNSET) {
            return null;
        }
        if (bucket == null) {
            return new Bucket((double) limit, limit / 60.0, now);
        }
        bucket.resize((double) limit, limit / 60.0, now);
        return bucket;
    }

    ClientConfig config() {
        return config;
    }

    int open() {
        return open;
    }

    int running() {
        return running;
    }

    SchedulerStatus.ClientStatus status() {
        return new SchedulerStatus.ClientStatus(config.name(), open - running, running);
    }

    UsageHistory history(String model) {
        UsageHistory history = histories.get(model);
        if (history == null) {
            if (histories.size() == MAX_MODELS_REMEMBERED) {
                histories.clear();
            }
            history = new UsageHistory();
            // One copy of the name stays in the CPU's cache, where one for each client would not.
            histories.put(model.intern(), history);
        }
        return history;
    }

    /** Why the call is over this client's quota, or null when it is not. */
    @Nullable
    Refusal overQuota(Estimate call, long now) {
        int concurrency = config.limits().concurrency();
        if (tokens != null && call.leastInput() > tokens.capacity()) {
            return Refusal.permanent(
                    RefusalReason.NEVER_FITS,
                    "This call's prompt of about " + (long) call.leastInput()
                            + " tokens is larger than this client's limit of "
                            + config.limits().tpm() + " tokens a minute.");
        }
        if (concurrency != Limits.UNSET && open + (fleet == null ? 0 : fleet.keptForPeers()) >= concurrency) {
            return overConcurrency(now);
        }
        if (requests != null && requests.readyAt(1, now) > now) {
            return overRequests(requests.readyAt(1, now), now);
        }
        if (tokens != null && tokens.readyAt(reserved(call), now) > now) {
            return overTokens(tokens.readyAt(reserved(call), now), now);
        }
        return null;
    }

    Refusal overConcurrency(long now) {
        return over(config.limits().concurrency() + " calls at a time", now, now);
    }

    Refusal overRequests(long readyAt, long now) {
        return over(config.limits().rpm() + " requests a minute", readyAt, now);
    }

    Refusal overTokens(long readyAt, long now) {
        return over(config.limits().tpm() + " tokens a minute", readyAt, now);
    }

    private Refusal over(String limit, long readyAt, long now) {
        List<Reading> quota = new ArrayList<>(2);
        if (requests != null) {
            quota.add(reading("requests", Meter.REQUESTS, requests, now));
        }
        if (tokens != null) {
            quota.add(reading("tokens", Meter.TOKENS, tokens, now));
        }
        return new Refusal(
                RefusalReason.CLIENT_QUOTA, "This client is over its limit of " + limit + ".", readyAt - now, quota);
    }

    private static Reading reading(String name, Meter meter, Bucket bucket, long now) {
        long untilFull = bucket.readyAt(bucket.capacity(), now) - now;
        long remaining = (long) Math.max(0, bucket.level(now));
        return new Reading(name, meter, (long) bucket.capacity(), remaining, untilFull, Seconds.toNanos(60), 0, 0);
    }

    void enter(Estimate call, long now) {
        open++;
        take(1, reserved(call), now);
    }

    /** Settles the reservation against {@code usage}; a call that no provider saw, with null, costs nothing. */
    void leave(Estimate call, @Nullable Usage usage, long now) {
        open--;
        take(usage == null ? -1 : 0, (usage == null ? 0 : usage.totalTokens()) - reserved(call), now);
    }

    void attemptStarted() {
        running++;
    }

    void attemptEnded() {
        running--;
    }

    private void take(int requestCount, double tokenCount, long now) {
        double times = fleet == null ? 1 : fleet.took(requestCount, tokenCount);
        charge(requestCount * times, tokenCount * times, now);
    }

    void charge(double requestCount, double tokenCount, long now) {
        if (requests != null) {
            requests.take(requestCount, now);
        }
        if (tokens != null) {
            tokens.take(tokenCount, now);
        }
    }

    static double reserved(Estimate call) {
        return call.input() + call.cautiousOutput();
    }
}
