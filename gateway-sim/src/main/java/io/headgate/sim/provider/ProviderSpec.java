package io.headgate.sim.provider;

import io.headgate.core.provider.ChargeRule;
import io.headgate.core.provider.Meter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How a simulated provider behaves. Set it up before a provider is made from it. By default it is like OpenAI: full
 * buckets, headers sampled at admission, hints on a 429, and only the prompt charged.
 */
public final class ProviderSpec {
    record LimitChange(long atNanos, double factor) {}

    record Outage(long fromNanos, long toNanos, boolean unreachable) {}

    final List<Quota> quotas;
    final List<Outage> outages = new ArrayList<>();
    final Map<Meter, Double> startingLevels = new EnumMap<>(Meter.class);
    HeaderStyle headerStyle = HeaderStyle.OPENAI;
    ChargeRule.Output outputCharge = ChargeRule.Output.FREE;
    Latency latency = Latency.TYPICAL;
    boolean headersSampledLate;
    boolean hints = true;
    boolean coarseHints;
    int concurrencyCap = Integer.MAX_VALUE;
    double tokenizerRatio = 1;
    double tokenizerNoise;
    double otherUserShare;
    double failureRate;

    @Nullable
    LimitChange limitChange;

    private ProviderSpec(List<Quota> quotas) {
        this.quotas = quotas;
    }

    /** With no quotas, the provider is unlimited. */
    public static ProviderSpec of(Quota... quotas) {
        return new ProviderSpec(List.of(quotas));
    }

    public static ProviderSpec openAi(long rpm, long tpm) {
        return of(Quota.requestsPerMinute(rpm), Quota.tokensPerMinute(tpm));
    }

    public static ProviderSpec anthropic(long rpm, long inputTpm, long outputTpm) {
        return of(
                        Quota.requestsPerMinute(rpm),
                        Quota.of(Meter.INPUT_TOKENS, inputTpm, Duration.ofMinutes(1)),
                        Quota.of(Meter.OUTPUT_TOKENS, outputTpm, Duration.ofMinutes(1)))
                .headers(HeaderStyle.ANTHROPIC)
                .charging(ChargeRule.Output.ACTUAL);
    }

    public ProviderSpec headers(HeaderStyle style) {
        headerStyle = style;
        return this;
    }

    /** The headers describe the moment they are sent, which for a call that is not streamed is its end. */
    public ProviderSpec headersSampledLate() {
        headersSampledLate = true;
        return this;
    }

    /** A 429 carries no Retry-After, and its message gives no figures. */
    public ProviderSpec withoutHints() {
        hints = false;
        return this;
    }

    /** Every 429 carries Retry-After in whole seconds and nothing finer, even one from the cap on concurrency. */
    public ProviderSpec hintsInWholeSeconds() {
        coarseHints = true;
        return this;
    }

    public ProviderSpec charging(ChargeRule.Output rule) {
        outputCharge = rule;
        return this;
    }

    public ProviderSpec latency(Latency time) {
        latency = time;
        return this;
    }

    /** Calls beyond the cap get a 429 that does not say why. */
    public ProviderSpec concurrencyCap(int calls) {
        concurrencyCap = calls;
        return this;
    }

    /** The fraction of each quota that is left at the start. */
    public ProviderSpec startingLevel(double fraction) {
        quotas.forEach(quota -> startingLevel(quota.meter(), fraction));
        return this;
    }

    public ProviderSpec startingLevel(Meter meter, double fraction) {
        startingLevels.put(meter, fraction);
        return this;
    }

    /** Counts {@code ratio} tokens for every four bytes, varying from call to call by the fraction {@code noise}. */
    public ProviderSpec tokenizer(double ratio, double noise) {
        tokenizerRatio = ratio;
        tokenizerNoise = noise;
        return this;
    }

    /** Someone else takes this fraction of every quota, in calls at random times, and is never refused. */
    public ProviderSpec otherUser(double share) {
        otherUserShare = share;
        return this;
    }

    /** This fraction of calls gets a 500 and is not charged. */
    public ProviderSpec failing(double rate) {
        failureRate = rate;
        return this;
    }

    /** Multiplies every limit by {@code factor}, once. */
    public ProviderSpec limitChange(Duration at, double factor) {
        limitChange = new LimitChange(at.toNanos(), factor);
        return this;
    }

    /** Every call gets a 503. */
    public ProviderSpec outage(Duration from, Duration to) {
        outages.add(new Outage(from.toNanos(), to.toNanos(), false));
        return this;
    }

    public ProviderSpec unreachable(Duration from, Duration to) {
        outages.add(new Outage(from.toNanos(), to.toNanos(), true));
        return this;
    }
}
