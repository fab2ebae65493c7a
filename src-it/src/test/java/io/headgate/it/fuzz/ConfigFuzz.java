package io.headgate.it.fuzz;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.headgate.server.config.ConfigException;
import io.headgate.server.config.ConfigSource;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** A config file is loaded, or refused with its problems. Nothing is served. */
public final class ConfigFuzz {
    static final List<String> SEEDS = List.of("""
            listen: 127.0.0.1:8080
            admin: {listen: "[::1]:9090"}
            cors_origins: ["https://App.example.com:443/"]
            max_body_size: 1.5MB
            shutdown_grace: 1m30s
            channels:
              - &main
                name: main
                provider: anthropic
                base_url: http://127.0.0.1:9/v1
                api_key: ${KEY}
                headers: {X-Team: search}
                timeouts: {first_byte: 3s, idle: 500ms}
                models: {big: claude-opus, "claude-*": }
                pools: {opus: ["claude-opus*"]}
                weight: 0.5
                limits: {rpm: 1, tpm: 2, concurrency: 3}
              - {<<: *main, name: spare, priority: 2}
            """, """
            channels: [{name: a, provider: openai, base_url: 'http://127.0.0.1:9/v1', models: ["*", "!o*"]}]
            routes: {big: {degrade_to: small, max_tokens: 9}}
            classes: {batch: {max_wait: 1m, min_share: 0.1}}
            clients: [{name: web, key: "${KEY}", class: batch, models: big, limits: {rpm: 4}, resources_channel: a}]
            queue: {max_calls: 6, max_bytes: 2GiB}
            retries: {max_attempts: 2, budget_ratio: 0.2, reserve: 0}
            prices: {"gpt-*": {input: 3, cached_input: 0.3, output: 15}}
            data_dir: state
            usage_log: {path: logs/usage.jsonl, max_file_size: 1MB, max_total_size: 2MB}
            cluster: {redis: "redis://127.0.0.1:6379", namespace: eu, replicas: 3}
            tracing: {otlp_endpoint: "http://127.0.0.1:4318"}
            """);

    /** Such a setting would have the loader open whatever path the fuzzer makes up. */
    private static final Pattern NAMES_A_FILE = Pattern.compile("_file(?!_size)");

    private ConfigFuzz() {}

    public static void fuzzerTestOneInput(byte[] input) {
        if (NAMES_A_FILE.matcher(new String(input, ISO_8859_1)).find()) {
            return;
        }
        ScratchFile.holding(input, file -> {
            try {
                ConfigSource.of(file, Map.of("KEY", "key-0123456789abcdef")).load();
            } catch (ConfigException e) {
                assertThat(e.getMessage()).contains(file.toString());
            }
        });
    }
}
