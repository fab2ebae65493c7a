package io.headgate.server.demo;

import io.headgate.server.Gateway;
import io.headgate.server.config.ConfigException;
import io.headgate.server.config.ConfigSource;
import io.headgate.sim.http.ProviderServer;
import io.headgate.sim.provider.ProviderSpec;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

/** Starts a gateway from a file, serves a few calls, and does so again from the saved state. All on free loopback ports. */
public final class Rehearsal {
    private Rehearsal() {}

    public static void run() throws IOException, ConfigException, InterruptedException {
        try (TempFolder folder = TempFolder.create();
                ProviderServer provider = ProviderServer.start(ProviderSpec.openAi(10_000, 1_000_000))) {
            Path config = Files.writeString(folder.path().resolve("channels.yaml"), """
                    listen: 127.0.0.1:0
                    admin: {listen: '127.0.0.1:0'}
                    clients: [{name: rehearsal, key: %s}]
                    channels: [{name: simulated, provider: openai, base_url: '%s', api_key: simulated}]
                    """.formatted(
                            DemoConfig.keyOf(DemoConfig.WEB), provider.baseUrl()));
            serveOnce(config);
            serveOnce(config);
        }
    }

    private static void serveOnce(Path config) throws IOException, ConfigException, InterruptedException {
        try (Gateway gateway = Gateway.start(ConfigSource.of(config, Map.of()), Map.of())) {
            Calls.warmUp(Calls.through(gateway, DemoConfig.WEB));
        }
    }
}
