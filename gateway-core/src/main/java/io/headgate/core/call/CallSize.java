package io.headgate.core.call;

import io.headgate.core.config.Limits;
import io.headgate.core.provider.Api;

/**
 * A call's size as estimated from its body, before any provider's charge rule.
 *
 * @param promptTokens text at four bytes a token, tool definitions, media and chained history
 * @param toolTokens the part of {@code promptTokens} that is tool definitions
 * @param outputCap the most that the call may generate over all its choices, or {@link #NO_CAP}
 * @param bodyBytes what the call holds in memory while it waits
 */
public record CallSize(long promptTokens, long toolTokens, long outputCap, long bodyBytes) {
    public static final long NO_CAP = -1;

    /** Whether an operator's cap is set, and the API generates anything for it to cap. */
    public static boolean isCapped(Api api, long operatorCap) {
        return operatorCap != Limits.UNSET && api.metering() == Api.Metering.GENERATION;
    }

    /** The cap that a call goes out with. */
    public static long capAsSent(Api api, long ownCap, long operatorCap) {
        return isCapped(api, operatorCap) && (ownCap == NO_CAP || ownCap > operatorCap) ? operatorCap : ownCap;
    }
}
