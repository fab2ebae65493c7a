package io.headgate.admin;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.headgate.core.call.AttemptRecord;
import io.headgate.core.call.CallRecord;
import io.headgate.core.call.CallSize;
import io.headgate.core.call.RefusalReason;
import io.headgate.core.call.Usage;
import io.headgate.core.call.WaitCause;
import io.headgate.core.provider.Api;
import io.headgate.core.provider.Failure;
import java.util.List;
import java.util.Map;

/** A served chat call, for a test to change and then record. */
final class TestCall {
    String id = "req-1";
    String client = "web";
    String model = "gpt-5";
    String reason;
    long waitMillis;
    long outputCap = CallSize.NO_CAP;
    Usage usage = Usage.reported(100, 20);
    List<AttemptRecord> attempts = List.of(attempt("main", 200, null));

    static AttemptRecord attempt(String channel, int status, Failure.Kind failure) {
        return new AttemptRecord(channel, "openai", "gpt-5", 0, 200_000_000, status, failure);
    }

    void refuse(RefusalReason why) {
        reason = why.label();
        usage = Usage.NONE;
        attempts = List.of();
    }

    CallRecord build() {
        return new CallRecord(
                id,
                1_800_000_000_000L,
                client,
                "interactive",
                Api.CHAT,
                model,
                null,
                false,
                reason == null ? 200 : 503,
                reason == null ? CallRecord.Ending.SERVED : CallRecord.Ending.REFUSED,
                reason,
                MILLISECONDS.toNanos(waitMillis),
                waitMillis == 0 ? WaitCause.NONE : WaitCause.TOKEN_BUDGET,
                -1,
                300_000_000,
                new CallSize(90, 0, outputCap, 400),
                90,
                usage,
                attempts,
                Map.of("x-ratelimit-remaining-tokens", "1200"),
                null);
    }
}
