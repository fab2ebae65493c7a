package io.headgate.admin.traffic;

import io.headgate.core.call.AttemptRecord;
import io.headgate.core.call.CallRecord;
import io.headgate.core.call.Usage;
import io.headgate.core.config.ModelMap;
import io.headgate.core.config.Price;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What follows from a call's record. */
public final class Calls {
    private Calls() {}

    /** The attempt that decided the call; null when none was made. */
    public static @Nullable AttemptRecord lastAttempt(CallRecord call) {
        List<AttemptRecord> attempts = call.attempts();
        return attempts.isEmpty() ? null : attempts.getLast();
    }

    /** What the call cost, to nine decimal places; null when it reached no provider or its model has no price. */
    public static @Nullable Double cost(CallRecord call, Map<String, Price> prices) {
        AttemptRecord last = lastAttempt(call);
        Price price = last == null ? null : ModelMap.lookUp(prices, last.providerModel());
        if (price == null) {
            return null;
        }
        Usage usage = call.usage();
        long freshTokens = Math.max(0, usage.inputTokens() - usage.cachedTokens() - usage.cacheWriteTokens());
        double millionths = (double) freshTokens * price.input()
                + (double) usage.cachedTokens() * price.cachedInput()
                + (double) usage.cacheWriteTokens() * price.cacheWrite()
                + (double) usage.outputTokens() * price.output();
        return Math.rint(millionths * 1e3) / 1e9;
    }
}
