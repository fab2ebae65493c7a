package io.headgate.server.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

class StatusReportTest {
    @Test
    void showsAClusterInTroubleAndKeepsEscapeCodesOffTheTerminal() throws IOException {
        JsonNode status = new JsonMapper().readTree("""
                {"ready": true, "config_current": false, "usage_log_dropped": 0, "retries_available": 9.5,
                 "channels": [
                   {"name": "main", "provider": "openai", "state": "active", "in_flight": 3, "concurrency_limit": 20,
                    "attempts": 1500, "throttled": 2, "tokens": {"remaining": 1200, "limit": 30000}},
                   {"name": "spare", "provider": "groq", "state": "parked", "detail": "no credit\\u001b[2J",
                    "in_flight": 0, "attempts": 1, "throttled": 1}],
                 "queues": [{"class": "batch", "calls": 7, "oldest_wait_ms": 1500, "served": 40, "shed": 1}],
                 "top_clients": [],
                 "advice": [{"message": "Calls to main wait mostly for its tokens limit."}],
                 "cluster": {"connected": false, "replicas": [
                   {"id": "a", "self": true, "in_flight": 3, "queued": 7, "shares": {"main": 0.25, "spare": 0.5}}]}}
                """);
        assertThat(StatusReport.of(status)).isEqualTo("""
                CHANNEL  PROVIDER  STATE   IN FLIGHT  REQUESTS LEFT  TOKENS LEFT      ATTEMPTS  429s
                main     openai    active  3 of 20    -              1,200 of 30,000  1,500     2
                spare    groq      parked  0          -              -                1         1

                CLASS  WAITING  OLDEST  SERVED  SHED
                batch  7        1.5 s   40      1

                REPLICA       IN FLIGHT  WAITING  SHARES
                a (this one)  3          7        main 25%, spare 50%

                Retries left in the budget: 9
                spare is parked: no credit?[2J
                Warning: the config file was refused, so the last good one is in force. The gateway's log says why.
                Warning: Redis cannot be reached, so this replica runs on its fallback share.
                Advice: Calls to main wait mostly for its tokens limit.""");
    }
}
