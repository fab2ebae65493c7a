package io.headgate.server.proxy;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.headgate.core.admission.Decision;
import io.headgate.core.call.AttemptRecord;
import io.headgate.core.call.CallRecord;
import io.headgate.core.call.CallSize;
import io.headgate.core.call.Usage;
import io.headgate.core.call.WaitCause;
import io.headgate.core.provider.Api;
import io.headgate.server.wire.HeadWriter;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/** What is known about a call so far, for its response headers and its record. The call's event loop owns it. */
final class CallTrail {
    private static final int REQUEST_ID_BYTES = 12;
    private static final CallSize NO_SIZE = new CallSize(0, 0, CallSize.NO_CAP, 0);

    final String requestId = newRequestId();
    final long arrivalNanos = System.nanoTime();
    private final long arrivalEpochMillis = System.currentTimeMillis();
    final List<AttemptRecord> attempts = new ArrayList<>(1);
    String client = "";
    String priorityClass = "";

    @Nullable
    Api api;

    String model = "";
    boolean streamed;
    CallSize size = NO_SIZE;

    @Nullable
    String traceparent;

    String channel = "";
    int attemptsStarted;

    @Nullable
    String degradedTo;

    long reservedTokens;
    long waitNanos;
    WaitCause waitCause = WaitCause.NONE;
    Map<String, String> rateLimitHeaders = Map.of();
    long firstTokenNanos = -1;
    Usage usage = Usage.NONE;

    @Nullable
    String reason;

    private static String newRequestId() {
        ThreadLocalRandom random = ThreadLocalRandom.current();
        byte[] id = new byte[REQUEST_ID_BYTES];
        random.nextBytes(id);
        return "hg_" + HexFormat.of().formatHex(id);
    }

    long elapsedNanos() {
        return System.nanoTime() - arrivalNanos;
    }

    void decided(Decision decision) {
        waitNanos = decision.waitedNanos();
        waitCause = decision.waitCause();
        if (decision instanceof Decision.Granted grant) {
            channel = grant.channel().name();
            degradedTo = grant.degradedTo();
            reservedTokens = grant.reservedTokens();
            attemptsStarted++;
        }
    }

    void writeHeaders(HeadWriter head) {
        head.header(OwnHeaders.REQUEST_ID, requestId);
        if (!channel.isEmpty()) {
            head.header(OwnHeaders.CHANNEL, channel);
        }
        if (api != null) {
            head.header(OwnHeaders.QUEUE_MS, NANOSECONDS.toMillis(waitNanos));
            head.header(OwnHeaders.ATTEMPTS, attemptsStarted);
        }
        if (degradedTo != null) {
            head.header(OwnHeaders.DEGRADED_FROM, model);
        }
        if (reason != null) {
            head.header(OwnHeaders.REASON, reason);
        }
    }

    CallRecord toRecord(int status, CallRecord.Ending ending) {
        return new CallRecord(
                requestId,
                arrivalEpochMillis,
                client,
                priorityClass,
                api,
                model,
                degradedTo,
                streamed,
                status,
                ending,
                reason,
                waitNanos,
                waitCause,
                firstTokenNanos,
                elapsedNanos(),
                size,
                reservedTokens,
                usage,
                attempts,
                rateLimitHeaders,
                traceparent);
    }
}
