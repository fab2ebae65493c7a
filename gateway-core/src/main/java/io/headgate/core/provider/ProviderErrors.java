package io.headgate.core.provider;

import static io.headgate.core.provider.Reading.UNKNOWN;

import io.headgate.core.provider.Failure.Kind;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Tells a provider's errors apart. Codes are trusted first, then the status, and wording last: providers reuse each
 * other's sentences, and a message may quote the caller, who must not be able to take a channel out of service.
 */
public final class ProviderErrors {
    /** A quota error may carry a hint of under a minute that has nothing to do with when the quota returns. */
    private static final long SHORTEST_QUOTA_HINT_NANOS = TimeUnit.MINUTES.toNanos(1);

    private static final Pattern STATUS = Pattern.compile("[45]\\d\\d");
    private static final Pattern QUOTATION = Pattern.compile("[\"`]|: |(^|\\W)'");
    private static final Pattern ZERO_LIMIT = Pattern.compile("limit: 0(?![\\d.])");

    private static final Pattern ONE_MODEL = Pattern.compile("\\b(this|that|the) model\\b|peak load");
    /** With credit for fewer than a hundred tokens, an account is as good as empty. */
    private static final Pattern TOO_COSTLY = Pattern.compile(
            "(can only afford|^prompt tokens limit exceeded: \\d+ >) [1-9]\\d\\d|^this request requires at least");

    private static final List<String> SCOPE_WORDS = List.of("missing scopes", "lacks the required data action");
    private static final List<String> OVERLOAD_WORDS =
            List.of("high demand", "temporarily unable", "capacity exceeded", "overloaded");
    private static final List<String> MONEY_WORDS = List.of(
            "credit balance is too low",
            "specified api usage limits",
            "specified workspace api usage limits",
            "used all available credits",
            "have any credits",
            "key limit exceeded",
            "spending cap",
            "credits are depleted");
    private static final List<String> KEY_WORDS = List.of(
            "api key not valid",
            "pass a valid api key",
            "api key expired",
            "api key was reported as leaked",
            "organization has been disabled",
            "security token included in the request",
            "user location is not supported",
            "access denied due to virtual network");

    private ProviderErrors() {}

    /**
     * Classes one error. The status is 200 for one inside a stream or inside the body of a 200.
     *
     * @param promptTokens the gateway's estimate for the call that was refused
     */
    public static Failure classify(
            ProviderProfile profile,
            int status,
            Map<String, String> lowerCaseHeaders,
            ErrorBody body,
            long promptTokens,
            long nowEpochMillis) {
        String message = body.message().toLowerCase(Locale.ROOT);
        long hintNanos = RetryHint.nanos(lowerCaseHeaders, body, nowEpochMillis);
        NamedLimit named = NamedLimit.in(body, message, promptTokens);
        Kind kind = kind(profile, status / 100 == 2 ? impliedStatus(body) : status, body, message, hintNanos);
        if (kind == Kind.RATE_LIMITED && named.isExceededByOneCall()) {
            kind = Kind.NEVER_FITS;
        } else if (kind == Kind.RATE_LIMITED && "0".equals(lowerCaseHeaders.get("x-ratelimit-limit-req-minute"))) {
            kind = Kind.MODEL_OUT_OF_QUOTA; // Mistral's answer for a model that is not in the plan.
        } else if (kind == Kind.OVERLOADED && ONE_MODEL.matcher(message).find()) {
            kind = Kind.MODEL_UNAVAILABLE;
        }
        return switch (kind) {
            case RATE_LIMITED -> new Failure(kind, hintNanos, named.meter());
            case RAMP_LIMITED -> new Failure(kind, hintNanos, null);
            case OUT_OF_QUOTA, MODEL_OUT_OF_QUOTA ->
                new Failure(kind, hintNanos > SHORTEST_QUOTA_HINT_NANOS ? hintNanos : UNKNOWN, null);
            case CALLER_FAULT, BAD_KEY, NEVER_FITS, UNAFFORDABLE -> Failure.of(kind);
            // Anthropic and Together send Retry-After with healthy replies too, so on a 200 it is not about this fault.
            default -> new Failure(kind, status / 100 == 2 ? UNKNOWN : hintNanos, null);
        };
    }

    private static Kind kind(ProviderProfile profile, int status, ErrorBody body, String message, long hintNanos) {
        Kind coded = ErrorCodes.kind(body);
        if (coded != null) {
            return coded;
        }
        Kind routed = profile.equals(Profiles.OPENROUTER) ? atOpenRouter(status, body, message, hintNanos) : null;
        if (routed != null) {
            return routed;
        }
        return switch (status) {
            case 400, 403 -> refusal(message);
            // A restricted key lacks the scope for one endpoint, and still works for the others.
            case 401 -> mentions(message, SCOPE_WORDS) ? Kind.CALLER_FAULT : Kind.BAD_KEY;
            case 402 -> Kind.OUT_OF_QUOTA;
            case 407 -> Kind.UNREACHABLE;
            case 413 -> body.code().equals("rate_limit_exceeded") ? Kind.NEVER_FITS : Kind.CALLER_FAULT;
            case 429 -> throttle(body, message);
            case 498, 503, 529 -> Kind.OVERLOADED;
            case 408, 504, 524 -> Kind.TIMEOUT;
            // These say that the server will never do what was asked, so another try is wasted.
            case 501, 505, 506, 510, 511 -> Kind.CALLER_FAULT;
            default -> status / 100 == 4 ? Kind.CALLER_FAULT : Kind.SERVER_ERROR;
        };
    }

    /** OpenRouter passes on what a model's host answered, and does not charge for it. Null where it is like any other. */
    private static @Nullable Kind atOpenRouter(int status, ErrorBody body, String message, long hintNanos) {
        if (status == 402 && TOO_COSTLY.matcher(message).find()) {
            return Kind.UNAFFORDABLE;
        }
        return switch (status) {
            case 401, 402 -> {
                if (!body.detail("provider_name").isEmpty()) {
                    yield Kind.MODEL_UNAVAILABLE;
                }
                yield status == 402 && hintNanos != UNKNOWN ? Kind.RATE_LIMITED : null;
            }
            // An answer with no code comes from its edge, and is about all models.
            case 408, 502, 503, 504, 529 -> body.code().isEmpty() ? Kind.OVERLOADED : Kind.MODEL_UNAVAILABLE;
            default -> null;
        };
    }

    private static Kind throttle(ErrorBody body, String message) {
        if (body.detail("quotaid").contains("PerDay")
                || ZERO_LIMIT.matcher(message).find()
                || message.contains("free-models-per-day")) {
            return Kind.MODEL_OUT_OF_QUOTA;
        }
        if (mentions(message, MONEY_WORDS)) {
            return Kind.OUT_OF_QUOTA;
        }
        if (message.startsWith("request too large")) {
            return Kind.NEVER_FITS;
        }
        return mentions(message, OVERLOAD_WORDS) ? Kind.OVERLOADED : Kind.RATE_LIMITED;
    }

    /** A 400 or 403 is about one request or one model, unless the provider's own words blame the account. */
    private static Kind refusal(String message) {
        if (message.startsWith("incorrect api key provided: ") && message.contains("console.x.ai")) {
            return Kind.BAD_KEY;
        }
        if (message.equals("authentication failed: please make sure your api key is valid.")) {
            return Kind.BAD_KEY;
        }
        if (QUOTATION.matcher(message).find()) {
            return Kind.CALLER_FAULT;
        }
        if (mentions(message, MONEY_WORDS)) {
            return Kind.OUT_OF_QUOTA;
        }
        return mentions(message, KEY_WORDS) ? Kind.BAD_KEY : Kind.CALLER_FAULT;
    }

    /** The status that an error inside a 200 would have had. */
    private static int impliedStatus(ErrorBody body) {
        for (String stated : List.of(body.detail("status_code"), body.code())) {
            if (STATUS.matcher(stated).matches()) {
                return Integer.parseInt(stated);
            }
        }
        return ErrorCodes.usualStatus(body);
    }

    private static boolean mentions(String message, List<String> phrases) {
        return phrases.stream().anyMatch(message::contains);
    }
}
