package io.headgate.it.bench;

import io.headgate.sim.traffic.Flow;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/**
 * LiteLLM's proxy, told each provider's limit. Its retries, cooldowns and usage-based routing each leave fewer calls on
 * time.
 */
final class LiteLlm implements Contender {
    private static final String SETTINGS = """
            router_settings:
              routing_strategy: simple-shuffle
              optional_pre_call_checks: [enforce_model_rate_limits]
              num_retries: 0
              disable_cooldowns: true
            litellm_settings:
              telemetry: false
            """;

    @Override
    public String name() {
        return "LiteLLM, told the limits";
    }

    @Override
    public Server start(List<Upstream> upstreams, Path dir) throws IOException, InterruptedException {
        int port = Server.freePort();
        StringBuilder config = new StringBuilder(SETTINGS).append("model_list:\n");
        for (Upstream upstream : upstreams) {
            config.append("""
                    - model_name: %1$s
                      litellm_params: {model: openai/%1$s, api_base: "%2$s", api_key: simulated, tpm: %3$s, max_retries: 0}
                    """.formatted(Flow.MODEL, upstream.baseUrl(), upstream.tpm()));
        }
        Files.writeString(dir.resolve("litellm.yaml"), config);
        ProcessBuilder program = new ProcessBuilder(
                Server.program("LITELLM", "litellm"),
                "--config=litellm.yaml",
                "--host=127.0.0.1",
                "--port=" + port,
                "--telemetry=False");
        Map<String, String> env = program.environment();
        for (String download : List.of("MODEL_COST_MAP", "ANTHROPIC_BETA_HEADERS", "BLOG_POSTS", "POLICY_TEMPLATES")) {
            env.put("LITELLM_LOCAL_" + download, "True");
        }
        env.put("LITELLM_MODE", "PRODUCTION");
        env.put("LITELLM_LOG", "CRITICAL");
        env.put("PYTHONPATH", standInForSignOn(dir.resolve("python")).toString());
        return Server.start(program, dir, port);
    }

    /** The proxy imports fastapi-sso, which conda-forge lacks, but uses it only to sign people in to its web pages. */
    private static Path standInForSignOn(Path modules) throws IOException {
        Path sso = Files.createDirectories(modules.resolve("fastapi_sso/sso"));
        Files.writeString(
                sso.resolve("base.py"), "from pydantic import BaseModel as OpenID\nDiscoveryDocument = dict\n");
        Files.writeString(sso.resolve("microsoft.py"), "MicrosoftSSO = object\n");
        return modules.toAbsolutePath();
    }
}
