package io.headgate.it.faults;

import static org.assertj.core.api.Assertions.assertThat;

import io.headgate.it.GatewayProcess;
import io.headgate.it.ScriptedProvider;
import java.io.IOException;
import java.util.List;
import java.util.SplittableRandom;

/** Keeps reloading and draining. Two channels always stay; a third comes, goes and is sometimes unreachable. */
final class RestlessOperator {
    static final List<String> KEYS = List.of("web-key-0123456789", "job-key-0123456789");

    private final ScriptedProvider provider;
    private final SplittableRandom random;

    RestlessOperator(ScriptedProvider provider, SplittableRandom random) {
        this.provider = provider;
        this.random = random;
    }

    String nextConfig() {
        String third = switch (random.nextInt(4)) {
            case 0 -> "";
            case 1 -> channel("gone", "http://127.0.0.1:1");
            default -> channel("spare" + random.nextInt(3), provider.url());
        };
        return "channels:\n" + channel("a", provider.url()) + channel("b", provider.url()) + third
                + """
                clients:
                  - {name: web, key: %s}
                  - {name: job, key: %s, class: batch, limits: {concurrency: 32, tpm: 2000000000}}
                classes: {interactive: {max_wait: 1s}, batch: {max_wait: 2s, min_share: 0.3}}
                queue: {max_calls: %d}
                keep_alive_interval: %s
                usage_log: {path: usage.jsonl, max_file_size: 8GB, max_total_size: 16GB}
                """.formatted(
                                KEYS.get(0),
                                KEYS.get(1),
                                random.nextInt(8) == 0 ? 20 : 1000,
                                random.nextInt(4) == 0 ? "100ms" : "0s");
    }

    private String channel(String name, String url) {
        return """
                  - name: %s
                    provider: openai
                    base_url: %s/v1
                    api_key: sk-%s-0123456789-%d
                    models: {alias: real}
                    limits: {concurrency: %d, tpm: 2000000000}
                    timeouts: {first_byte: 700ms, first_token: 700ms, idle: 500ms}
                """.formatted(name, url, name, random.nextInt(2), random.nextInt(12, 48));
    }

    void meddle(GatewayProcess gateway) throws IOException, InterruptedException {
        gateway.writeConfig(nextConfig());
        expect(200, gateway, "/admin/reload");
        Thread.sleep(random.nextInt(400));

        String channel = "/admin/channels/" + (random.nextBoolean() ? "a" : "b");
        expect(200, gateway, channel + "/drain");
        Thread.sleep(random.nextInt(100));
        expect(200, gateway, channel + "/resume");

        if (random.nextInt(4) == 0) {
            gateway.writeConfig("channels: [");
            assertThat(gateway.admin("POST", "/admin/reload").statusCode()).isBetween(400, 499);
        }
        Thread.sleep(random.nextInt(400));
    }

    private static void expect(int status, GatewayProcess gateway, String path) {
        var response = gateway.admin("POST", path);
        assertThat(response.statusCode()).as(response.body()).isEqualTo(status);
    }
}
