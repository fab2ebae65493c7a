package io.headgate.core.admission;

import io.headgate.core.budget.Pool;
import io.headgate.core.config.ChannelConfig;
import io.headgate.core.config.Limits;
import io.headgate.core.provider.ChargeRule;
import io.headgate.core.provider.Meter;
import java.net.URI;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.ToDoubleFunction;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The budgets that a provider keeps for one customer, whichever of its keys is used. The scheduler's lock owns it. */
final class Account {
    /** Idle pools that are kept for what they have learned, whatever model names callers make up. */
    private static final int MAX_IDLE_POOLS = 64;

    /** Pools that this replica has no route to yet are taken on from its peers up to this many in all. */
    private static final int MAX_EXPECTED_POOLS = 256;

    private final String name;
    private final ChargeRule rule;
    private final SharedPool configured;
    private final Map<String, SharedPool> pools = new LinkedHashMap<>();
    private List<String> origins = List.of();

    Account(String name, ChargeRule rule) {
        this.name = name;
        this.rule = rule;
        this.configured = new SharedPool(new Pool(Pool.CONFIGURED, rule));
        configured.slowStart.end();
    }

    /** The provider and base URL, without a query, which may hold a secret. */
    static String origin(ChannelConfig channel) {
        URI url = channel.endpoint().baseUrl();
        return channel.profile().name() + " " + url.getScheme() + "://" + url.getHost() + ":" + url.getPort()
                + url.getRawPath();
    }

    String name() {
        return name;
    }

    List<String> origins() {
        return origins;
    }

    /** Whether what was learned at {@code others} is true of this account. */
    boolean isAtAnyOf(List<String> others) {
        return !Collections.disjoint(origins, others);
    }

    /** Where several of its channels give a limit, the smallest holds. */
    void configure(List<ChannelConfig> channels, long now) {
        origins = channels.stream().map(Account::origin).distinct().toList();
        configured.pool.configure(Meter.REQUESTS, smallest(channels, Limits::rpm), now);
        configured.pool.configure(Meter.TOKENS, smallest(channels, Limits::tpm), now);
    }

    private static long smallest(List<ChannelConfig> channels, ToLongFunction<Limits> limit) {
        return channels.stream()
                .map(ChannelConfig::limits)
                .mapToLong(limit)
                .filter(value -> value != Limits.UNSET)
                .min()
                .orElse(Limits.UNSET);
    }

    /** The pool of configured limits, or null when none are given. */
    @Nullable
    SharedPool configured() {
        return configured.pool.budgets().isEmpty() ? null : configured;
    }

    SharedPool pool(String poolName) {
        return pools.computeIfAbsent(poolName, _ -> new SharedPool(new Pool(poolName, rule)));
    }

    /** Another replica uses this pool. */
    void expect(String poolName) {
        if (pools.size() < MAX_EXPECTED_POOLS) {
            pool(poolName);
        }
    }

    /** The pool of configured limits, then the models' pools. */
    List<SharedPool> sharedPools() {
        return Stream.concat(Stream.of(configured), pools.values().stream()).toList();
    }

    List<Pool> pools() {
        return sharedPools().stream().map(shared -> shared.pool).toList();
    }

    /** A call is entered in its model's pool and in the configured limits, so the larger side counts it once. */
    long reserved(ToDoubleFunction<Pool> amount) {
        double byModel = pools.values().stream()
                .mapToDouble(shared -> amount.applyAsDouble(shared.pool))
                .sum();
        return Math.round(Math.max(byModel, amount.applyAsDouble(configured.pool)));
    }

    void forgetIdlePools(Set<SharedPool> inUse) {
        Comparator<SharedPool> mostUsefulFirst = Comparator.<SharedPool, Boolean>comparing(
                        shared -> !shared.pool.budgets().isEmpty())
                .thenComparingLong(shared -> shared.pool.usedNanos())
                .reversed();
        pools.values().stream()
                .filter(shared -> shared.pool.inFlight() == 0 && !inUse.contains(shared))
                .sorted(mostUsefulFirst)
                .skip(MAX_IDLE_POOLS)
                .toList()
                .forEach(shared -> pools.remove(shared.pool.name()));
    }
}
