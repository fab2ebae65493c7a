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
        StringBuilder channels = new StringBuilder("channels:\n");
        for (Upstream upstream : upstreams) {
            channels.append("  - {name: port-%s, provider: openai, base_url: \"%s\", api_key: simulated}\n"
                    .formatted(upstream.baseUrl().getPort(), upstream.baseUrl()));
        }
        return serve(dir, channels.toString());
    }

    /** Serves the flood's two clients; {@code yaml} is the rest of the config. */
    static Server serve(Path dir, String yaml) throws IOException, InterruptedException {
        int port = Server.freePort();
        String config = """
                listen: 127.0.0.1:%s
                admin: {listen: "127.0.0.1:%s"}
                clients:
                  - {name: web, key: %s, class: interactive}
                  - {name: jobs, key: %s, class: batch}
                """.formatted(port, Server.freePort(), Flood.keyOf("web"), Flood.keyOf("jobs"));
        Files.writeString(dir.resolve("channels.yaml"), config + yaml);
        String launcher =
                Path.of(System.getProperty("headgate.root"), "headgate").toString();
        return Server.start(new ProcessBuilder(launcher, "serve"), dir, port);
    }

    @Override
    public boolean warmedUp() {
        return false;
    }
}
