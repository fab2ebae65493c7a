package io.headgate.core.admission;

import io.headgate.core.budget.Estimate;
import io.headgate.core.budget.Pool;
import io.headgate.core.config.ChannelConfig;
import io.headgate.core.provider.Api;
import java.util.List;

/**
 * One way to serve a route.
 *
 * @param pools the model's pool, then the account's configured limits if it has any; empty for a call that is not
 * metered
 */
record Target(ProviderChannel channel, Account account, String providerModel, List<SharedPool> pools) {
    static Target of(ProviderChannel channel, Api api, String providerModel) {
        Account account = channel.account;
        if (api.metering() == Api.Metering.NONE) {
            return new Target(channel, account, providerModel, List.of());
        }
        SharedPool model = account.pool(poolName(channel.config, providerModel));
        SharedPool configured = account.configured();
        return new Target(
                channel, account, providerModel, configured == null ? List.of(model) : List.of(model, configured));
    }

    private static String poolName(ChannelConfig channel, String providerModel) {
        String name = channel.poolOf(providerModel);
        // A caller must not be able to name the pool of configured limits.
        return name.equals(Pool.CONFIGURED) ? "" : name;
    }

    boolean isFlaky(long now) {
        return channel.circuit.isFlaky(now)
                || (!pools.isEmpty() && pools.getFirst().isFlaky(now));
    }

    /** What a call will cost here in the end. */
    double tokens(Estimate call) {
        return pools.isEmpty() ? 0 : pools.getFirst().pool.tokens(call);
    }
}
