package io.headgate.server.observe;

import io.headgate.core.call.AttemptRecord;
import io.headgate.core.call.CallRecord;
import io.headgate.core.call.CallSize;
import io.headgate.core.call.Usage;
import io.headgate.core.call.WaitCause;
import io.headgate.core.provider.Api;
import io.headgate.core.provider.Failure;
import java.util.List;
import java.util.Map;

/** Calls for the logs to write. */
final class TestCalls {
    /** Has every optional field that a served call can have. */
    static final CallRecord RETRIED_STREAM = new CallRecord(
            "req-1",
            1_800_000_000_007L,
            "web",
            "interactive",
            Api.CHAT,
            "gpt-5",
            "gpt-5-mini",
            true,
            200,
            CallRecord.Ending.SERVED,
            null,
            1_250_000_000,
            WaitCause.TOKEN_BUDGET,
            1_700_000_000,
            4_000_000_000L,
            new CallSize(980, 120, 4096, 3920),
            5076,
            new Usage(1000, 600, 100, 50, 10, false),
            List.of(
                    new AttemptRecord(
                            "main", "openai", "gpt-5", 250_000_000, 40_000_000, 429, Failure.Kind.RATE_LIMITED),
                    new AttemptRecord("spare", "openai", "gpt-5-mini", 1_290_000_000, 2_710_000_000L, 200, null)),
            Map.of("x-ratelimit-remaining-tokens", "28000"),
            "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01");

    private TestCalls() {}

    static CallRecord refused(String model) {
        return new CallRecord(
                "req-2",
                1_800_000_001_000L,
                "etl",
                "batch",
                Api.EMBEDDINGS,
                model,
                null,
                false,
                503,
                CallRecord.Ending.REFUSED,
                "queue_full",
                0,
                WaitCause.NONE,
                -1,
                300_000,
                new CallSize(12, 0, CallSize.NO_CAP, 90),
                0,
                Usage.NONE,
                List.of(),
                Map.of(),
                null);
    }
}
