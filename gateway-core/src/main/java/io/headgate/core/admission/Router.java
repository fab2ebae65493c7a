package io.headgate.core.admission;

import static java.util.Objects.requireNonNullElse;

import io.headgate.core.call.CallSpec;
import io.headgate.core.call.Placement;
import io.headgate.core.call.RefusalReason;
import io.headgate.core.config.ChannelConfig;
import io.headgate.core.config.ModelMap;
import io.headgate.core.config.Policy;
import io.headgate.core.config.RouteConfig;
import io.headgate.core.provider.Api;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Finds the route for a call under one policy, and remembers a bounded number. The scheduler's lock owns it. */
final class Router {
    private static final int MAX_ROUTES = 512;

    /** No provider has a longer name, and names are kept as keys. */
    static final int MAX_MODEL_LENGTH = 256;

    private record Key(Api api, String model, Placement pin) {}

    private final Policy policy;
    private final Channels channels;
    private final Map<Key, Route> routes = new HashMap<>();
    private int sweepAt = MAX_ROUTES;

    Router(Policy policy, Channels channels) {
        this.policy = policy;
        this.channels = channels;
    }

    Route route(CallSpec spec, String model) {
        Placement pin = spec.placement() instanceof Placement.Near ? Placement.ANYWHERE : spec.placement();
        Key key = new Key(spec.api(), model, pin);
        Route route = routes.get(key);
        if (route == null) {
            if (routes.size() >= sweepAt) {
                sweep();
            }
            route = build(key);
            if (!route.targets.isEmpty()) {
                routes.put(key, route);
            }
        }
        return route;
    }

    /** Why {@code spec} has no route. */
    static Refusal unroutable(CallSpec spec) {
        return spec.placement() instanceof Placement.OnAccount
                ? Refusal.permanent(
                        RefusalReason.ACCOUNT_GONE,
                        "This call refers to state that is held by an account which no longer serves this model.")
                : Refusal.permanent(RefusalReason.UNKNOWN_MODEL, "No channel serves this model on this API.");
    }

    private Route build(Key key) {
        List<Target> targets = new ArrayList<>();
        for (ProviderChannel channel : channels.all()) {
            String providerModel = channel.removed ? null : providerModel(channel.config, key);
            if (providerModel != null) {
                targets.add(Target.of(channel, key.api(), providerModel));
            }
        }
        RouteConfig config =
                key.pin() instanceof Placement.Anywhere ? ModelMap.lookUp(policy.routes(), key.model()) : null;
        return new Route(
                targets,
                config == null ? null : config.degradeTo(),
                policy.classes().size());
    }

    private static @Nullable String providerModel(ChannelConfig channel, Key key) {
        if (key.model().length() > MAX_MODEL_LENGTH) {
            return null;
        }
        String resolved = key.model().isEmpty() ? "" : channel.models().resolve(key.model());
        if (key.pin() instanceof Placement.OnChannel pin) {
            return pin.channel().equals(channel.name()) ? requireNonNullElse(resolved, key.model()) : null;
        }
        boolean elsewhere =
                key.pin() instanceof Placement.OnAccount pin && !pin.account().equals(channel.account());
        return elsewhere || !channel.profile().apis().contains(key.api()) ? null : resolved;
    }

    private void sweep() {
        routes.values().removeIf(route -> !route.hasWaiting());
        Set<SharedPool> inUse = new HashSet<>();
        routes.values().forEach(route -> route.targets.forEach(target -> inUse.addAll(target.pools())));
        channels.accounts().forEach(account -> account.forgetIdlePools(inUse));
        sweepAt = routes.size() + MAX_ROUTES;
    }
}
