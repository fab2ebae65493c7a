package io.headgate.core.provider;

import io.headgate.core.provider.Failure.Kind;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** What providers' machine-readable error codes and types mean. */
final class ErrorCodes {
    private ErrorCodes() {}

    /** The kind that a code settles whatever the status is, or null. */
    static @Nullable Kind kind(ErrorBody body) {
        for (String code : codes(body)) {
            Kind kind = kind(code.toLowerCase(Locale.ROOT));
            if (kind != null) {
                return kind;
            }
        }
        return null;
    }

    /** The status that usually comes with this error's code; 500 if it is not a known one. */
    static int usualStatus(ErrorBody body) {
        for (String code : codes(body)) {
            int status = usualStatus(code.toLowerCase(Locale.ROOT));
            if (status != 500) {
                return status;
            }
        }
        return 500;
    }

    /** The most specific first. */
    private static List<String> codes(ErrorBody body) {
        return List.of(
                body.detail("error_code"),
                body.detail("limit_source"),
                body.detail("reason"),
                body.code(),
                body.type());
    }

    private static @Nullable Kind kind(String code) {
        return switch (code) {
            case "slow_down", "ramp_limit_exceeded" -> Kind.RAMP_LIMITED;
            case "insufficient_quota",
                    "credit_balance_exhausted",
                    "organization_spend_limit_exceeded",
                    "project_spend_limit_exceeded",
                    "organization_usage_limit_exceeded",
                    "billing_hard_limit_reached",
                    "billing_not_active",
                    "billing_error",
                    "enforced_spend_limit_reached",
                    "contract_spend_limit_reached",
                    "openrouter_guardrail_budget",
                    "openrouter_workspace_budget" -> Kind.OUT_OF_QUOTA;
            case "weight_exceeds_budget" -> Kind.UNAFFORDABLE;
            case "openrouter_in_flight_budget" -> Kind.RATE_LIMITED;
            case "server_is_overloaded", "overloaded_error", "capacity_exceeded", "service_tier_capacity_exceeded" ->
                Kind.OVERLOADED;
            case "timeout_error" -> Kind.TIMEOUT;
            case "invalid_api_key",
                    "api_key_invalid",
                    "account_deactivated",
                    "consumer_suspended",
                    "authenticationtypedisabled",
                    "unsupported_country_region_territory" -> Kind.BAD_KEY;
            default -> null;
        };
    }

    private static int usualStatus(String code) {
        return switch (code) {
            case "rate_limit_exceeded",
                    "rate_limit_error",
                    "rate_limited",
                    "ratelimitreached",
                    "too_many_requests",
                    "resource_exhausted",
                    "dynamic_request_limited",
                    "dynamic_token_limited" -> 429;
            case "authentication_error", "unauthenticated" -> 401;
            case "service_unavailable_error", "unavailable", "unavailable_error" -> 503;
            case "context_length_exceeded",
                    "content_filter",
                    "request_too_large",
                    "not_found_error",
                    "model_not_found",
                    "permission_error",
                    "badrequesterror" -> 400;
            default -> isAboutInput(code) ? 400 : 500;
        };
    }

    /** Responses has a long and growing list: invalid_prompt, image_too_large, bio_policy and so on. */
    private static boolean isAboutInput(String code) {
        return code.startsWith("invalid_") || code.contains("image") || code.contains("policy");
    }
}
