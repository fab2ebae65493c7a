package io.headgate.server.simulate;

import io.headgate.core.config.ChannelConfig;
import java.util.Map;

/** What a provider keeps one set of budgets for. */
record Pool(String account, String name) {
    static Pool of(ChannelConfig channel, String providerModel) {
        String name = channel.pools().entrySet().stream()
                .filter(pool -> pool.getValue().contains(providerModel))
                .map(Map.Entry::getKey)
                .findFirst()
                .orElse(providerModel);
        return new Pool(channel.account(), name);
    }

    @Override
    public String toString() {
        return account + " / " + name;
    }
}
