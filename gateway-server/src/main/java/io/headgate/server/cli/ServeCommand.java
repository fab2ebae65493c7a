package io.headgate.server.cli;

import io.headgate.core.config.ChannelConfig;
import io.headgate.core.config.GatewayConfig;
import io.headgate.core.config.ListenerConfig;
import io.headgate.core.config.StorageConfig;
import io.headgate.server.Gateway;
import io.headgate.server.config.ConfigException;
import io.headgate.server.config.ConfigSource;
import io.headgate.server.observe.Logging;
import io.netty.util.NetUtil;
import java.io.IOException;
import java.io.PrintStream;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "serve", description = "Runs the gateway.")
final class ServeCommand implements Callable<Integer> {
    @Option(
            names = {"-c", "--config"},
            paramLabel = "FILE",
            description = "Default: ./channels.yaml, or else channels made from variables such as OPENAI_API_KEY.")
    private @Nullable Path file;

    @Override
    public Integer call() throws IOException, ConfigException, InterruptedException {
        Gateway gateway = Gateway.start(ConfigSource.of(file, System.getenv()), System.getenv());
        Runtime.getRuntime().addShutdownHook(new Thread(() -> stop(gateway), "headgate-shutdown"));
        GatewayConfig config = gateway.config();
        List<String> channels =
                config.policy().channels().stream().map(ChannelConfig::name).toList();
        // Standard output may be the usage log, which holds nothing but JSON.
        PrintStream console = StorageConfig.STDOUT.equals(config.storage().usageLog()) ? System.err : System.out;
        console.println(String.join(
                System.lineSeparator(),
                "Headgate is serving "
                        + (channels.size() > 8 ? channels.size() + " channels" : String.join(", ", channels)),
                "  base URL   " + url(config.proxy().listener(), gateway.proxyAddress()) + "/v1",
                "  dashboard  " + url(config.admin().listener(), gateway.adminAddress()) + "/",
                "  usage log  " + gateway.usageLogLocation()));
        Thread.currentThread().join();
        return 0;
    }

    private static String url(ListenerConfig listener, InetSocketAddress bound) {
        return (listener.tls() == null ? "http://" : "https://")
                + NetUtil.toSocketAddressString(listener.host(), bound.getPort());
    }

    private static void stop(Gateway gateway) {
        gateway.close();
        Logging.flush();
        // A stop that was asked for is a success, but the JVM would report 128 plus the signal.
        Runtime.getRuntime().halt(0);
    }
}
