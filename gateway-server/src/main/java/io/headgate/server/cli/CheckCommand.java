package io.headgate.server.cli;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.headgate.core.config.ChannelConfig;
import io.headgate.core.config.GatewayConfig;
import io.headgate.core.config.Limits;
import io.headgate.core.config.ModelMap;
import io.headgate.core.config.Policy;
import io.headgate.server.config.ConfigException;
import io.headgate.server.config.ConfigSource;
import io.headgate.server.proxy.Settings;
import io.headgate.server.upstream.ConnectionPools;
import io.headgate.server.upstream.ModelListing;
import io.headgate.server.wire.Transport;
import io.netty.channel.EventLoopGroup;
import java.net.URI;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "check", description = "Validates a config file.")
final class CheckCommand implements Callable<Integer> {
    @Option(
            names = {"-c", "--config"},
            paramLabel = "FILE",
            description = "Default: ./channels.yaml.")
    private @Nullable Path file;

    @Option(names = "--probe", description = "Also tries each channel's key, by asking for its model list.")
    private boolean probe;

    @Override
    public Integer call() throws ConfigException {
        GatewayConfig config = ConfigSource.of(file, System.getenv()).load();
        Settings settings = new Settings(config, System.getenv());
        Policy policy = config.policy();
        System.out.println("The config is valid.");
        policy.channels().forEach(channel -> System.out.println("  channel " + describe(channel)));
        policy.classes()
                .forEach(each -> System.out.println("  class " + each.name() + ": waits up to "
                        + each.maxWait().toMillis() / 1000.0 + " s"));
        System.out.println(
                policy.clients().isEmpty()
                        ? "  no clients: any key is accepted, on loopback only"
                        : "  clients: " + policy.clients().size());
        unpriced(config).forEach(note -> System.out.println("  " + note));
        return probe && !probe(settings) ? 1 : 0;
    }

    /** A price goes by the provider's name for a model, which is easy to forget where a channel renames it. */
    private static List<String> unpriced(GatewayConfig config) {
        List<String> notes = new ArrayList<>();
        for (ChannelConfig channel : config.policy().channels()) {
            channel.models().entries().forEach((name, providersName) -> {
                if (ModelMap.lookUp(config.prices(), name) != null
                        && ModelMap.lookUp(config.prices(), providersName) == null) {
                    notes.add("note: %s on %s has no cost; give a price for %s"
                            .formatted(name, channel.name(), providersName));
                }
            });
        }
        return notes;
    }

    private static String describe(ChannelConfig channel) {
        URI url = channel.endpoint().baseUrl();
        Limits limits = channel.limits();
        return channel.name() + ": " + channel.profile().name() + " at " + url.getScheme() + "://" + url.getHost()
                + (url.getPort() < 0 ? "" : ":" + url.getPort()) + url.getRawPath()
                + ", models " + channel.models().entries().keySet()
                + ", priority " + channel.priority()
                + (limits.rpm() == Limits.UNSET ? "" : ", rpm " + limits.rpm())
                + (limits.tpm() == Limits.UNSET ? "" : ", tpm " + limits.tpm())
                + (limits.concurrency() == Limits.UNSET ? "" : ", concurrency " + limits.concurrency());
    }

    private static boolean probe(Settings settings) {
        EventLoopGroup loops = Transport.loops(1);
        ConnectionPools pools = new ConnectionPools(loops);
        Map<String, CompletableFuture<ModelListing.Result>> results = new LinkedHashMap<>();
        for (ChannelConfig channel : settings.config().policy().channels()) {
            results.put(
                    channel.name(), ModelListing.fetch(settings.destinations().of(channel), pools, loops.next()));
        }
        results.forEach((name, pending) -> {
            ModelListing.Result result = pending.join();
            System.out.println("Probe of " + name + ": "
                    + (result.problem() == null
                            ? "ok, " + result.models().size() + " models"
                            : "FAILED, " + result.problem()));
        });
        pools.close();
        loops.shutdownGracefully(0, 0, SECONDS);
        return results.values().stream().allMatch(result -> result.join().problem() == null);
    }
}
