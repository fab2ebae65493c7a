package io.headgate.server;

import static org.awaitility.Awaitility.await;

import io.headgate.core.call.AttemptRecord;
import io.headgate.core.config.AdminConfig;
import io.headgate.core.config.GatewayConfig;
import io.headgate.core.config.Policy;
import io.headgate.core.config.ProxyConfig;
import io.headgate.core.config.StorageConfig;
import io.headgate.server.admission.LockedScheduler;
import io.netty.util.concurrent.GlobalEventExecutor;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SavedStateTest {
    private static final AttemptRecord CALM = new AttemptRecord("a", "openai", "m", 0, 1, 200, null);
    private static final Duration PATIENCE = Duration.ofMinutes(1);

    @Test
    void calmTrafficIsSavedWhenItStopsAndAlsoIfItNeverDoes(@TempDir Path folder) throws IOException {
        Policy policy = Policy.of(List.of(), List.of());
        GatewayConfig config = new GatewayConfig(
                ProxyConfig.DEFAULT,
                AdminConfig.DEFAULT,
                policy,
                Map.of(),
                StorageConfig.in(folder.toString()),
                null,
                null);
        Path file = folder.resolve("state-8080.json");
        try (SavedState state =
                new SavedState(config, new LockedScheduler(policy, GlobalEventExecutor.INSTANCE), null)) {
            for (int call = 0; call < 2; call++) {
                state.attemptEnded(CALM);
                await().atMost(PATIENCE).until(() -> Files.exists(file));
                Files.delete(file);
            }
            await().atMost(PATIENCE).until(() -> {
                state.attemptEnded(CALM);
                return Files.exists(file);
            });
        }
    }
}
