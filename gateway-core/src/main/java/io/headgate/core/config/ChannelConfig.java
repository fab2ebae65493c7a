package io.headgate.core.config;

import io.headgate.core.provider.ProviderProfile;
import java.util.Map;

/**
 * One provider endpoint and key.
 *
 * @param account channels with one account share budgets and provider-held state; the default is the channel's name
 * @param pools models that share one budget, by pool name, as the provider names them; any other model is its own pool
 * @param priority lower is tried first
 */
public record ChannelConfig(
        String name,
        ProviderProfile profile,
        Endpoint endpoint,
        String account,
        ModelMap models,
        Map<String, ModelMap> pools,
        int priority,
        double weight,
        Limits limits) {

    public static ChannelConfig of(String name, ProviderProfile profile, Endpoint endpoint, Limits limits) {
        return new ChannelConfig(name, profile, endpoint, name, ModelMap.ALL, Map.of(), 1, 1, limits);
    }

    /** The name of the pool whose budgets a model draws on. */
    public String poolOf(String providerModel) {
        for (Map.Entry<String, ModelMap> pool : pools.entrySet()) {
            if (pool.getValue().contains(providerModel)) {
                return pool.getKey();
            }
        }
        return providerModel;
    }
}
