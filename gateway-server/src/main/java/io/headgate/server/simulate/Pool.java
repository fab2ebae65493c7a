package io.headgate.server.simulate;

import io.headgate.core.config.ChannelConfig;

/** What a provider keeps one set of budgets for. */
record Pool(String account, String name) {
    static Pool of(ChannelConfig channel, String providerModel) {
        return new Pool(channel.account(), channel.poolOf(providerModel));
    }

    @Override
    public String toString() {
        return account + " / " + name;
    }
}
