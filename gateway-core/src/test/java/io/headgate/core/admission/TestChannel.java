package io.headgate.core.admission;

import io.headgate.core.config.ChannelConfig;
import io.headgate.core.config.Endpoint;
import io.headgate.core.config.Limits;
import io.headgate.core.config.ModelMap;
import io.headgate.core.config.Secret;
import io.headgate.core.provider.Profiles;
import java.net.URI;
import java.util.List;
import java.util.Map;

/** Builds a channel that differs from the defaults in a few settings. Nothing ever connects to it. */
final class TestChannel {
    private final String name;
    private String provider = "openai";
    private String baseUrl = "http://127.0.0.1:1/v1";
    private String key = "key";
    private String account;
    private ModelMap models = ModelMap.ALL;
    private Map<String, ModelMap> pools = Map.of();
    private int priority = 1;
    private double weight = 1;
    private Limits limits = Limits.NONE;

    private TestChannel(String name) {
        this.name = name;
        this.account = name;
    }

    static TestChannel channel(String name) {
        return new TestChannel(name);
    }

    TestChannel provider(String profile) {
        provider = profile;
        return this;
    }

    TestChannel baseUrl(String url) {
        baseUrl = url;
        return this;
    }

    TestChannel key(String secret) {
        key = secret;
        return this;
    }

    TestChannel account(String shared) {
        account = shared;
        return this;
    }

    TestChannel models(String... names) {
        models = ModelMap.of(List.of(names));
        return this;
    }

    TestChannel pool(String poolName, String... members) {
        pools = Map.of(poolName, ModelMap.of(List.of(members)));
        return this;
    }

    TestChannel priority(int order) {
        priority = order;
        return this;
    }

    TestChannel weight(double share) {
        weight = share;
        return this;
    }

    TestChannel rpm(long rpm) {
        limits = new Limits(rpm, limits.tpm(), limits.concurrency());
        return this;
    }

    TestChannel tpm(long tpm) {
        limits = new Limits(limits.rpm(), tpm, limits.concurrency());
        return this;
    }

    TestChannel concurrency(int calls) {
        limits = new Limits(limits.rpm(), limits.tpm(), calls);
        return this;
    }

    ChannelConfig build() {
        Endpoint endpoint = Endpoint.of(URI.create(baseUrl), new Secret(key));
        return new ChannelConfig(
                name,
                Profiles.named(provider).orElseThrow(),
                endpoint,
                account,
                models,
                pools,
                priority,
                weight,
                limits);
    }
}
