package io.headgate.server.simulate;

import static java.util.Objects.requireNonNull;

import io.headgate.core.admission.Decision;
import io.headgate.core.config.ChannelConfig;
import io.headgate.core.config.Limits;
import io.headgate.core.provider.Meter;
import io.headgate.sim.engine.World;
import io.headgate.sim.provider.HeaderStyle;
import io.headgate.sim.provider.ProviderSpec;
import io.headgate.sim.provider.ProviderStats;
import io.headgate.sim.provider.Quota;
import io.headgate.sim.provider.SimProvider;
import io.headgate.sim.trace.TraceException;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;

/** The simulated providers behind a config's channels, with the limits that each is believed to have. */
final class Providers {
    /** {@code source} says where the quotas came from. */
    record Assumption(String provider, List<Quota> quotas, String source) {}

    private final World world;
    private final RecordedTraffic recorded;
    private final ReplayOptions options;
    private final List<ChannelConfig> channels;
    private final Map<String, Assumption> assumptions = new LinkedHashMap<>();
    private final Map<String, Map<String, SimProvider>> byChannelAndModel = new HashMap<>();

    Providers(World world, Workload workload, RecordedTraffic recorded, ReplayOptions options) throws TraceException {
        this.world = world;
        this.recorded = recorded;
        this.options = options;
        this.channels = workload.policy().channels();
        checkNames(options.rpm());
        checkNames(options.tpm());
        Set<String> models = workload.models();
        for (ChannelConfig channel : channels) {
            Map<String, SimProvider> byModel = new HashMap<>();
            for (String model : models) {
                String providerModel = channel.models().resolve(model);
                if (providerModel != null) {
                    byModel.put(providerModel, provider(channel, Pool.of(channel, providerModel)));
                }
            }
            byChannelAndModel.put(channel.name(), byModel);
        }
    }

    SimProvider serving(Decision.Granted grant) {
        return requireNonNull(
                requireNonNull(byChannelAndModel.get(grant.channel().name())).get(grant.providerModel()));
    }

    Collection<Assumption> assumptions() {
        return assumptions.values();
    }

    /** All that the provider has seen, with the backlog that was sent after the recording's end. */
    ProviderStats totals(Assumption assumption) {
        return world.provider(assumption.provider()).stats(world.clock().now());
    }

    private SimProvider provider(ChannelConfig channel, Pool pool) {
        Assumption assumption = assume(pool);
        if (assumptions.putIfAbsent(assumption.provider(), assumption) != null) {
            return world.provider(assumption.provider());
        }
        ProviderSpec spec = ProviderSpec.of(assumption.quotas().toArray(Quota[]::new))
                .headers(headerStyle(channel, assumption.quotas()))
                .charging(channel.profile().charge().output())
                .latency(recorded.latency());
        recorded.limits().startingLevels(pool).forEach(spec::startingLevel);
        return world.addProvider(assumption.provider(), spec);
    }

    /** Flags win over the log's headers. The config's limits stand in when there are neither. */
    private Assumption assume(Pool pool) {
        List<Quota> flagged = perMinute(flag(options.rpm(), pool), flag(options.tpm(), pool));
        List<Quota> logged = recorded.limits().quotas(pool).stream()
                .filter(quota -> flagged.stream().noneMatch(flag -> isRequests(flag) == isRequests(quota)))
                .toList();
        if (flagged.isEmpty() && logged.isEmpty()) {
            List<Quota> typed = perMinute(
                    smallest(pool, channel -> channel.limits().rpm()),
                    smallest(pool, channel -> channel.limits().tpm()));
            return new Assumption(pool.account(), typed, "config");
        }
        String source = logged.isEmpty() ? "flags" : flagged.isEmpty() ? "log" : "flags, log";
        return new Assumption(
                pool.toString(),
                Stream.concat(flagged.stream(), logged.stream()).toList(),
                source);
    }

    private static HeaderStyle headerStyle(ChannelConfig channel, List<Quota> quotas) {
        if (quotas.stream().anyMatch(quota -> quota.meter() == Meter.INPUT_TOKENS)) {
            return HeaderStyle.ANTHROPIC;
        }
        // Groq's requests header is per day, for one, so a limit per minute cannot be shown in it.
        boolean wouldMislead = quotas.stream()
                .anyMatch(quota -> !quota.period()
                        .equals(channel.profile()
                                .windows()
                                .getOrDefault(isRequests(quota) ? "requests" : "tokens", quota.period())));
        return wouldMislead ? HeaderStyle.NONE : HeaderStyle.OPENAI;
    }

    private static boolean isRequests(Quota quota) {
        return quota.meter() == Meter.REQUESTS;
    }

    private static List<Quota> perMinute(long rpm, long tpm) {
        return Stream.of(Quota.requestsPerMinute(rpm), Quota.tokensPerMinute(tpm))
                .filter(quota -> quota.limit() != Limits.UNSET)
                .toList();
    }

    private long flag(Map<String, Long> byChannel, Pool pool) {
        long unset = Limits.UNSET;
        long named = smallest(pool, channel -> byChannel.getOrDefault(channel.name(), unset));
        return named != unset ? named : byChannel.getOrDefault(ReplayOptions.EVERY_CHANNEL, unset);
    }

    /** The channels of one account share its limits. */
    private long smallest(Pool pool, ToLongFunction<ChannelConfig> limit) {
        return channels.stream()
                .filter(channel -> channel.account().equals(pool.account()))
                .mapToLong(limit)
                .filter(value -> value != Limits.UNSET)
                .min()
                .orElse(Limits.UNSET);
    }

    private void checkNames(Map<String, Long> byChannel) throws TraceException {
        List<String> names = channels.stream().map(ChannelConfig::name).toList();
        for (String name : byChannel.keySet()) {
            if (!name.equals(ReplayOptions.EVERY_CHANNEL) && !names.contains(name)) {
                throw new TraceException("The config has no channel " + TraceException.quote(name)
                        + "; its channels are " + names + ".");
            }
        }
    }
}
