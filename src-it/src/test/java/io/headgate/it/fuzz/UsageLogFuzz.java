package io.headgate.it.fuzz;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;

import io.headgate.core.config.Policy;
import io.headgate.server.config.ConfigSource;
import io.headgate.server.simulate.Replay;
import io.headgate.server.simulate.ReplayOptions;
import io.headgate.sim.trace.TraceException;
import java.util.List;
import java.util.Map;

/** A usage log is replayed, or refused with a cause. */
public final class UsageLogFuzz {
    static final List<String> SEEDS = List.of("""
            {"v":1,"time":"2027-01-15T08:00:00.007Z","client":"web","class":"batch","api":"chat","model":"gpt-5",\
            "stream":true,"status":200,"outcome":"served","estimate":{"prompt_tokens":980,"tool_tokens":120,\
            "output_cap":4096},"usage":{"input_tokens":1000,"cached_tokens":600,"output_tokens":50},\
            "attempts":[{"channel":"openai","model":"gpt-5","duration_ms":2710}],"rate_limit_headers":\
            {"x-ratelimit-limit-tokens":"30000","x-ratelimit-remaining-tokens":"28000","x-ratelimit-reset-tokens":"4s"}}
            """, """
            {"v":1,"event":"dropped","records":99999999999999999999}
            {"v":1,"time":"2027-01-15T08:00:01Z","api":"embeddings","model":"e","status":503,"outcome":"refused",\
            "estimate":{"prompt_tokens":12},"attempts":[]}
            {"v":1,"time":"2027-01-15T08:00:02Z","api":"chat","model":"gpt-5","status":502,"outcome":"failed"}
            """);

    private static final Map<String, String> ENV =
            Map.of("OPENAI_API_KEY", "sk-unused", "OPENAI_BASE_URL", "http://127.0.0.1:9/v1");
    private static final Policy POLICY =
            assertDoesNotThrow(() -> ConfigSource.of(null, ENV).loadPolicy());
    private static final ReplayOptions OPTIONS = new ReplayOptions(1, null, null, Map.of(), Map.of(), 1);

    private UsageLogFuzz() {}

    public static void fuzzerTestOneInput(byte[] input) {
        ScratchFile.holding(input, file -> {
            try {
                Replay.run(POLICY, List.of(file), OPTIONS);
            } catch (TraceException e) {
                assertThat(e.getMessage()).isNotBlank();
            }
        });
    }
}
