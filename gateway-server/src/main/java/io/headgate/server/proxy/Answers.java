package io.headgate.server.proxy;

import static java.util.Objects.requireNonNullElse;

import io.headgate.core.admission.Decision;
import io.headgate.core.call.CallRecord.Ending;
import io.headgate.core.call.RefusalReason;
import io.headgate.core.provider.Failure;
import io.headgate.server.memory.IdempotentCalls;
import io.headgate.server.request.Refusal;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaders;
import java.util.EnumSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Chooses what a caller is told when no provider answer is being relayed. */
final class Answers {
    /** After these, an earlier attempt's error is no longer why the call was not served. */
    private static final Set<RefusalReason> SUPERSEDE_ERRORS = EnumSet.of(
            RefusalReason.QUEUE_FULL,
            RefusalReason.WAIT_TIMEOUT,
            RefusalReason.SHUTTING_DOWN,
            RefusalReason.NOT_ALLOWED,
            RefusalReason.NEVER_FITS);

    private Answers() {}

    static void refuse(Decision.Refused refused, Intake intake, @Nullable ProviderError lastError, ClientReply reply) {
        RefusalReason reason = refused.reason();
        if (lastError != null && explains(lastError, reason)) {
            report(lastError, reason.label(), reason.endsRetries(), refused.retryAfterNanos(), reply);
            return;
        }
        int status = status(reason);
        long retryAfterNanos = status == 503 && refused.retryAfterNanos() < 0
                ? Refusal.jitteredHintNanos()
                : refused.retryAfterNanos();
        Refusal refusal = new Refusal(
                status,
                reason.label(),
                reason == RefusalReason.UNKNOWN_MODEL ? whyUnserved(reply.trail.model, intake) : refused.detail(),
                retryAfterNanos);
        HttpHeaders headers = ErrorShapes.headers(refusal);
        ErrorShapes.setQuota(headers, refused.quota(), reply.dialect());
        reply.fail(refusal, headers, Ending.REFUSED);
    }

    private static boolean explains(ProviderError lastError, RefusalReason reason) {
        return !SUPERSEDE_ERRORS.contains(reason)
                || (reason == RefusalReason.NEVER_FITS && lastError.failure().kind() == Failure.Kind.UNAFFORDABLE);
    }

    /** A typo and a provider that lacks the API are the commonest first mistakes, and need different fixes. */
    private static String whyUnserved(String model, Intake intake) {
        String path = "/v1" + intake.route().path();
        if (model.isEmpty()) {
            return "No channel serves " + path + ".";
        }
        return intake.settings().config().policy().channels().stream()
                .filter(channel -> channel.models().contains(model))
                .findFirst()
                .map(channel -> "Channel '" + channel.name() + "' takes " + Refusal.quote(model)
                        + ", but its provider (" + channel.profile().name() + ") does not serve " + path + ".")
                .orElse("No channel serves " + Refusal.quote(model) + ". GET /v1/models lists the models.");
    }

    private static int status(RefusalReason reason) {
        return switch (reason) {
            case UNKNOWN_MODEL -> 404;
            case NEVER_FITS -> 413;
            case NOT_ALLOWED -> 403;
            case CLIENT_QUOTA -> 429;
            case ACCOUNT_GONE -> 410;
            case QUEUE_FULL,
                    PREDICTED_WAIT,
                    WAIT_TIMEOUT,
                    NO_CHANNEL,
                    ATTEMPTS_SPENT,
                    RETRY_BUDGET_SPENT,
                    SHUTTING_DOWN -> 503;
        };
    }

    /** The request was at fault. Clients recover from some such errors by their wording, so nothing is changed. */
    static void passOn(ProviderError error, ClientReply reply) {
        report(error, null, false, -1, reply);
    }

    private static void report(
            ProviderError error, @Nullable String reason, boolean spent, long retryAfterNanos, ClientReply reply) {
        Failure failure = error.failure();
        boolean waitingIsNoCure = switch (failure.kind()) {
            case BAD_KEY, OUT_OF_QUOTA, MODEL_OUT_OF_QUOTA, NEVER_FITS, UNAFFORDABLE -> true;
            default -> false;
        };
        ProviderError.Response response = error.response();
        // A provider's 401 would read as the caller's own, and its body echoes part of the key.
        boolean relayable = failure.kind() != Failure.Kind.BAD_KEY
                && failure.kind() != Failure.Kind.NEVER_FITS
                && !reply.hasBegun();
        ProviderError.Response relayed = relayable ? response : null;
        HttpHeaders headers = relayed == null ? ErrorShapes.jsonHeaders() : relayed.headers();
        long hintNanos = Math.max(retryAfterNanos, failure.retryAfterNanos());
        if (hintNanos >= 0 && !waitingIsNoCure && reason != null && !headers.contains(HttpHeaderNames.RETRY_AFTER)) {
            ErrorShapes.setRetryAfter(headers, hintNanos);
        }
        if (spent || waitingIsNoCure) {
            headers.set(OwnHeaders.SHOULD_RETRY, "false");
        }
        if (relayed == null) {
            String message = "Channel '" + reply.trail.channel + "' failed: " + error.cause();
            Refusal refusal = Refusal.permanent(status(failure), requireNonNullElse(reason, "bad_request"), message);
            reply.fail(refusal, headers, Ending.FAILED);
            return;
        }
        reply.trail.reason = reason;
        // A 401 that gets here is about what the channel's key may do, and must not read as the caller's key being bad.
        reply.begin(relayed.status() == 401 ? 403 : relayed.status(), headers, relayed.body().length);
        reply.append(relayed.body());
        reply.end(Ending.FAILED);
    }

    private static int status(Failure failure) {
        return switch (failure.kind()) {
            case RATE_LIMITED, RAMP_LIMITED, OUT_OF_QUOTA, MODEL_OUT_OF_QUOTA -> 429;
            case NEVER_FITS -> 413;
            case CALLER_FAULT, OPTION_REFUSED -> 400;
            case UNAFFORDABLE -> 402;
            case OVERLOADED, MODEL_UNAVAILABLE -> 503;
            case TIMEOUT -> 504;
            case BAD_KEY, SERVER_ERROR, CONNECTION_LOST, UNREACHABLE -> 502;
        };
    }

    static void replay(IdempotentCalls.Answer answer, ClientReply reply) {
        reply.trail.channel = answer.channel();
        if (!reply.hasBegun()) {
            long length = answer.parts().stream().mapToLong(part -> part.length).sum();
            reply.begin(answer.status(), answer.headers().copy().set(OwnHeaders.REPLAYED, "true"), length);
        }
        answer.parts().forEach(reply::append);
        reply.end(Ending.SERVED);
    }
}
