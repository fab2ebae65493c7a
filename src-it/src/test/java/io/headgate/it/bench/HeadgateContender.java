package io.headgate.it.bench;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Headgate through its launcher, given only URLs and client classes. It starts cold, as a warm-up would teach it. */
final class HeadgateContender implements Contender {
    @Override
    public String name() {
        return "Headgate";
    }

    @Override
    public Server start(List<Upstream> upstreams, Path dir) throws IOException, InterruptedException {
        int port = Server.freePort();
        StringBuilder config =
                new StringBuilder("""
                listen: 127.0.0.1:%s
                admin: {listen: "127.0.0.1:%s"}
                clients:
                  - {name: web, key: %s, class: interactive}
                  - {name: jobs, key: %s, class: batch}
                channels:
                """.formatted(port, Server.freePort(), Flood.keyOf("web"), Flood.keyOf("jobs")));
        for (Upstream upstream : upstreams) {
            config.append("  - {name: port-%s, provider: openai, base_url: \"%s\", api_key: simulated}\n"
                    .formatted(upstream.baseUrl().getPort(), upstream.baseUrl()));
        }
        Files.writeString(dir.resolve("channels.yaml"), config);
        String launcher =
                Path.of(System.getProperty("headgate.root"), "headgate").toString();
        return Server.start(new ProcessBuilder(launcher, "serve"), dir, port);
    }

    @Override
    public boolean warmedUp() {
        return false;
    }
}
