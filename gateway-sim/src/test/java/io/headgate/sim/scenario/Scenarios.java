package io.headgate.sim.scenario;

import static io.headgate.sim.scenario.Target.atLeast;
import static io.headgate.sim.scenario.Target.atMost;
import static io.headgate.sim.scenario.Target.onTime;
import static io.headgate.sim.scenario.Target.quotaUsed;
import static io.headgate.sim.scenario.Target.served;
import static io.headgate.sim.scenario.Target.throttled;
import static io.headgate.sim.scenario.Target.under;
import static io.headgate.sim.traffic.Sizes.CODE;
import static io.headgate.sim.traffic.Sizes.CONVERSATION;

import io.headgate.core.config.ClassConfig;
import io.headgate.core.config.ClientConfig;
import io.headgate.core.config.Limits;
import io.headgate.core.config.ModelMap;
import io.headgate.core.provider.Api;
import io.headgate.core.provider.ChargeRule.Output;
import io.headgate.core.provider.Meter;
import io.headgate.sim.provider.HeaderStyle;
import io.headgate.sim.provider.Latency;
import io.headgate.sim.provider.ProviderSpec;
import io.headgate.sim.provider.Quota;
import io.headgate.sim.provider.Quota.Refill;
import io.headgate.sim.provider.Work;
import io.headgate.sim.traffic.Flow;
import io.headgate.sim.traffic.Sizes;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.function.LongFunction;
import java.util.function.ToLongFunction;
import java.util.function.UnaryOperator;

/**
 * What Headgate promises, as data. Unless a scenario says otherwise there are two channels of 1.2M and 0.6M tokens a
 * minute, the gateway starts cold and is told no limits, and the providers' buckets start nearly empty. "The flood" is
 * interactive calls at half the quota and batch calls at twice the quota.
 */
final class Scenarios {
    private static final long[] CHANNEL_TPM = {1_200_000, 600_000};
    private static final double QUOTA_TPM = 1_800_000;
    private static final long AMPLE_RPM = 10_000;
    private static final double NEARLY_EMPTY = 0.02;
    private static final long[] CAPS = {256, 1024, 2048};
    private static final Sizes ALIKE = Sizes.fixed(1500, 100);
    private static final Latency SLOW = new Latency(Duration.ofMillis(800), Duration.ofMillis(25));
    private static final Latency QUICK = new Latency(Duration.ofMillis(100), Duration.ofMillis(4));
    private static final Duration GRACE = Duration.ofSeconds(5);

    private static final Target[] FULL_PROMISE = {throttled(0.005), quotaUsed(0.95), onTime(0.99)};
    private static final Target[] WITH_TYPED_LIMITS = {throttled(0.02), quotaUsed(0.90), onTime(0.95)};
    private static final Target[] LEARNED_FROM_429S = {throttled(0.05), quotaUsed(0.85), onTime(0.95)};
    private static final Target[] WITH_ODD_WINDOWS = {throttled(0.02), quotaUsed(0.90)};

    private final Duration length;
    private final boolean streamed;
    private final List<Scenario> all = new ArrayList<>();

    private Scenarios(Duration length, boolean streamed) {
        this.length = length;
        this.streamed = streamed;
    }

    /** The first is the plain flood. */
    static List<Scenario> of(Duration length, boolean streamed) {
        Scenarios scenarios = new Scenarios(length, streamed);
        scenarios.floods();
        scenarios.chargeRules();
        scenarios.limitChanges();
        scenarios.spikes();
        scenarios.noHeaders();
        scenarios.wholeSecondHints();
        scenarios.oddWindows();
        scenarios.shortWindows();
        scenarios.faults();
        scenarios.plenty();
        scenarios.sharing();
        return scenarios.all;
    }

    private void floods() {
        openAi("flood, batch prompts larger", spec -> spec)
                .traffic(flood(QUOTA_TPM))
                .mustHold(FULL_PROMISE);
        openAi("flood, interactive prompts larger", spec -> spec)
                .traffic(
                        web(CODE).tokensPerMinute(QUOTA_TPM / 2),
                        jobs(CONVERSATION).tokensPerMinute(QUOTA_TPM * 2))
                .mustHold(FULL_PROMISE);
        openAi("flood, headers sampled at the end", ProviderSpec::headersSampledLate)
                .traffic(flood(QUOTA_TPM))
                .mustHold(FULL_PROMISE);
        openAi("flood, another tokenizer", spec -> spec.tokenizer(1.3, 0.1))
                .traffic(flood(QUOTA_TPM / 1.3))
                .mustHold(FULL_PROMISE);
        channels("flood, Anthropic's headers", "anthropic", tpm -> ProviderSpec.anthropic(AMPLE_RPM, tpm, tpm / 5))
                .traffic(Arrays.stream(flood(QUOTA_TPM))
                        .map(flow -> flow.api(Api.MESSAGES).maxTokens(CAPS))
                        .toArray(Flow[]::new))
                .mustHold(FULL_PROMISE);
        openAi("flood, slow replies", spec -> spec.latency(SLOW))
                .traffic(flood(QUOTA_TPM))
                .mustHold(FULL_PROMISE);
        openAi("flood, no hints on a 429", ProviderSpec::withoutHints)
                .traffic(flood(QUOTA_TPM))
                .mustHold(FULL_PROMISE);
        openAi("flood, calls all alike", spec -> spec)
                .traffic(web(ALIKE).tokensPerMinute(QUOTA_TPM / 2), jobs(ALIKE).tokensPerMinute(QUOTA_TPM * 2))
                .mustHold(FULL_PROMISE);
        channels("flood, requests bind", "openai-compatible", tpm -> ProviderSpec.openAi(tpm / 1000, tpm * 10))
                .traffic(web(CONVERSATION).callsPerSecond(15), jobs(CODE).callsPerSecond(60))
                .mustHold(FULL_PROMISE);
        add("flood, one channel")
                .channel(
                        "openai-compatible", Limits.NONE, withHeaders(1_800_000).startingLevel(NEARLY_EMPTY))
                .traffic(flood(QUOTA_TPM))
                .mustHold(FULL_PROMISE);
        // The traffic is enough to use up the full buckets in a third of the run.
        Scenario full = add("flood, buckets start full, max_tokens charged")
                .traffic(cappedFlood(Scenarios::promptAndCap))
                .traffic(jobs(CODE)
                        .maxTokens(CAPS)
                        .costPerMinute(QUOTA_TPM * 3 * 60 / (double) length.toSeconds(), Scenarios::promptAndCap))
                .mustHold(throttled(0.005), quotaUsed(0.95 * (1 + 60.0 / length.toSeconds())), onTime(0.99));
        for (long tpm : CHANNEL_TPM) {
            full.channel("openai", Limits.NONE, withHeaders(tpm).charging(Output.CAP));
        }
        openAi("another user takes 40%", spec -> spec.otherUser(0.4))
                .traffic(flood(QUOTA_TPM * 0.6))
                .mustHold(FULL_PROMISE);
    }

    private void chargeRules() {
        openAi("charges max_tokens, against its profile", spec -> spec.charging(Output.CAP))
                .traffic(cappedFlood(Scenarios::promptAndCap))
                .mustHold(FULL_PROMISE);
        channels("does not charge max_tokens, against its profile", "cerebras", Scenarios::withHeaders)
                .traffic(cappedFlood(Work::promptTokens))
                .mustHold(FULL_PROMISE);
        openAi(
                        "charges max_tokens and gives back what is unused",
                        spec -> spec.charging(Output.CAP_REFUNDED).headersSampledLate())
                .traffic(cappedFlood(work -> work.promptTokens() + work.outputTokens()))
                .mustHold(FULL_PROMISE);
        channels(
                        "charges max_tokens, and another user takes 40%",
                        "openai-compatible",
                        tpm -> withHeaders(tpm).charging(Output.CAP).otherUser(0.4))
                .traffic(cappedFlood(work -> (long) (promptAndCap(work) / 0.6)))
                .mustHold(FULL_PROMISE);
        openAi("debits output afterwards, against its profile", spec -> spec.charging(Output.ACTUAL))
                .traffic(cappedFlood(work -> work.promptTokens() + work.outputTokens()))
                .mustHold(FULL_PROMISE);
    }

    private void limitChanges() {
        Duration change = length.dividedBy(4);
        Target[] soonAfter = Arrays.stream(FULL_PROMISE)
                .map(target -> target.between(change.plus(GRACE), length))
                .toArray(Target[]::new);
        openAi("limit halved", spec -> spec.limitChange(change, 0.5))
                .traffic(
                        web(CONVERSATION).tokensPerMinute(QUOTA_TPM / 4),
                        jobs(CODE).tokensPerMinute(QUOTA_TPM * 2))
                .mustHold(soonAfter);
        openAi("limit doubled", spec -> spec.limitChange(change, 2))
                .traffic(
                        web(CONVERSATION).tokensPerMinute(QUOTA_TPM / 2),
                        jobs(CODE).tokensPerMinute(QUOTA_TPM * 4))
                .mustHold(soonAfter);
    }

    private void spikes() {
        openAi("90% load, steady", spec -> spec)
                .traffic(web(CONVERSATION).tokensPerMinute(QUOTA_TPM * 0.9))
                .mustHold(served(1), throttled(0.005));
        openAi("85% load in spikes, interactive", spec -> spec)
                .traffic(web(CONVERSATION).tokensPerMinute(QUOTA_TPM * 0.85).spikesEvery(Duration.ofSeconds(5)))
                .mustHold(served(1), throttled(0.005));
        openAi("85% load in spikes, both classes", spec -> spec)
                .traffic(
                        web(CONVERSATION).tokensPerMinute(QUOTA_TPM * 0.35).spikesEvery(Duration.ofSeconds(10)),
                        jobs(CODE).tokensPerMinute(QUOTA_TPM * 0.5).spikesEvery(Duration.ofSeconds(10)))
                .mustHold(served(1), throttled(0.005));
    }

    private void noHeaders() {
        typedIn("no headers, limits typed in", "openai", spec -> spec).traffic(flood(QUOTA_TPM));
        typedIn("no headers, limits typed in, another tokenizer", "openai", spec -> spec.tokenizer(1.3, 0.1))
                .traffic(flood(QUOTA_TPM / 1.3));
        typedIn("no headers, limits typed in, charges max_tokens", "openai", spec -> spec.charging(Output.CAP))
                .traffic(cappedFlood(Scenarios::promptAndCap));
        typedIn("no headers, limits typed in, output is free", "openai-compatible", spec -> spec)
                .traffic(flood(QUOTA_TPM));
        channels(
                        "no headers, no limits, requests bind",
                        "openai",
                        tpm -> ProviderSpec.of(Quota.requestsPerMinute(tpm / 1000))
                                .headers(HeaderStyle.NONE))
                .traffic(web(CONVERSATION).callsPerSecond(15), jobs(CODE).callsPerSecond(60))
                .mustHold(LEARNED_FROM_429S);
        add("no headers, no limits, one channel")
                .channel(
                        "openai-compatible",
                        Limits.NONE,
                        withHeaders(1_800_000).headers(HeaderStyle.NONE).startingLevel(NEARLY_EMPTY))
                .traffic(flood(QUOTA_TPM))
                .mustHold(LEARNED_FROM_429S);

        openAi("no headers, no limits", spec -> spec.headers(HeaderStyle.NONE))
                .traffic(flood(QUOTA_TPM))
                .mustHold(LEARNED_FROM_429S);
        openAi(
                        "no headers, no limits, no hints",
                        spec -> spec.headers(HeaderStyle.NONE).withoutHints())
                .traffic(flood(QUOTA_TPM))
                .mustHold(LEARNED_FROM_429S);

        // As nginx's limit_req does it: what is not used within a second is lost.
        add("no headers, no limits, a bucket of one second")
                .channel(
                        "openai",
                        Limits.NONE,
                        ProviderSpec.of(Quota.of(Meter.REQUESTS, 20, Duration.ofSeconds(1)))
                                .headers(HeaderStyle.NONE)
                                .withoutHints())
                .traffic(web(CONVERSATION).callsPerSecond(10), jobs(CODE).callsPerSecond(40))
                .mustHold(LEARNED_FROM_429S);
        // Here the quota is slot time: 40 and 20 slots.
        ToLongFunction<Work> slotMillis = work -> Latency.TYPICAL.nanosFor(work.outputTokens()) / 1_000_000;
        double quota = 60 * 60_000;
        add("hidden concurrency cap of 8")
                .channel("openai-compatible", Limits.NONE, ProviderSpec.of().concurrencyCap(8))
                .traffic(
                        web(ALIKE).costPerMinute(4 * 60_000, slotMillis),
                        jobs(ALIKE).costPerMinute(16 * 60_000, slotMillis))
                .mustHold(LEARNED_FROM_429S);
        add("hidden concurrency cap beside rate headers")
                .channel("openai", Limits.NONE, withHeaders(900_000).concurrencyCap(20))
                .traffic(
                        web(CONVERSATION).costPerMinute(10 * 60_000, slotMillis),
                        jobs(CONVERSATION).costPerMinute(40 * 60_000, slotMillis))
                .mustHold(LEARNED_FROM_429S);
        channels("hidden concurrency cap", "openai", tpm -> ProviderSpec.of().concurrencyCap((int) (tpm / 30_000)))
                .traffic(
                        web(CONVERSATION).costPerMinute(quota / 2, slotMillis),
                        jobs(CONVERSATION).costPerMinute(quota * 2, slotMillis))
                .mustHold(LEARNED_FROM_429S);
    }

    /** Each 429 costs a pause of a second or more, and quick replies open the slow start early. */
    private void wholeSecondHints() {
        UnaryOperator<ProviderSpec> terse =
                spec -> spec.headers(HeaderStyle.NONE).hintsInWholeSeconds().latency(QUICK);
        typedIn(
                        "whole-second hints, limits typed in",
                        "openai",
                        spec -> terse.apply(spec).startingLevel(0.01))
                .traffic(flood(QUOTA_TPM));
        typedIn(
                        "whole-second hints, limits typed in, charges max_tokens",
                        "openai",
                        spec -> terse.apply(spec).charging(Output.CAP))
                .traffic(cappedFlood(Scenarios::promptAndCap));
        openAi("whole-second hints, no limits", terse).traffic(flood(QUOTA_TPM)).mustHold(LEARNED_FROM_429S);
        channels(
                        "whole-second hints, hidden caps of 12",
                        "openai",
                        tpm -> terse.apply(ProviderSpec.of().concurrencyCap(12)))
                .traffic(web(CONVERSATION).callsPerSecond(8), jobs(CONVERSATION).callsPerSecond(40))
                .mustHold(LEARNED_FROM_429S);
        add("whole-second hints, no limits, one channel")
                .channel(
                        "openai",
                        Limits.NONE,
                        terse.apply(withHeaders(1_800_000)).startingLevel(NEARLY_EMPTY))
                .traffic(flood(QUOTA_TPM))
                .mustHold(LEARNED_FROM_429S);
        // Calls take 0.2 s on average. A round trip of 30 ms would leave their slots empty for 13% of the time.
        Sizes brief = random -> new Sizes.Size(500, random.nextLong(25, 126));
        Latency latency = new Latency(Duration.ofMillis(50), Duration.ofMillis(2));
        add("whole-second hints, hidden cap of 16, quick calls, a near provider")
                .channel(
                        "openai",
                        Limits.NONE,
                        terse.apply(ProviderSpec.of().concurrencyCap(16)).latency(latency))
                .roundTrip(Duration.ofMillis(3))
                .traffic(web(brief).callsPerSecond(40), jobs(brief).callsPerSecond(160))
                .mustHold(LEARNED_FROM_429S);
    }

    private Scenario typedIn(String name, String profile, UnaryOperator<ProviderSpec> twist) {
        Scenario scenario = add(name).mustHold(WITH_TYPED_LIMITS);
        for (long tpm : CHANNEL_TPM) {
            ProviderSpec silent = withHeaders(tpm).headers(HeaderStyle.NONE).startingLevel(NEARLY_EMPTY);
            scenario.channel(profile, new Limits(AMPLE_RPM, tpm, Limits.UNSET), twist.apply(silent));
        }
        return scenario;
    }

    private void oddWindows() {
        // Here requests bind: 20 and 10 a second.
        channels("requests in per-second slices", "openai", tpm -> {
                    Quota requests = Quota.requestsPerMinute(tpm / 1000);
                    return ProviderSpec.of(
                            requests, requests.perSecondSlice(Refill.FIXED_WINDOW), Quota.tokensPerMinute(tpm * 10));
                })
                .traffic(web(CONVERSATION).callsPerSecond(15), jobs(CODE).callsPerSecond(60))
                .mustHold(WITH_ODD_WINDOWS);
        tokenQuotas(
                "tokens in per-second slices",
                tokens -> ProviderSpec.of(tokens, tokens.perSecondSlice(Refill.CONTINUOUS)));
        tokenQuotas(
                "tokens in fixed one-second windows",
                tokens -> ProviderSpec.of(tokens, tokens.perSecondSlice(Refill.FIXED_WINDOW)));
        tokenQuotas(
                        "tokens in every sliding second",
                        tokens -> ProviderSpec.of(tokens, tokens.perSecondSlice(Refill.SLIDING_LOG)))
                .fallsShortTo(throttled(0.025), quotaUsed(0.83));
        slicesOfFullBuckets("tokens in fixed one-second windows, full buckets", spec -> spec);
        slicesOfFullBuckets("tokens in fixed one-second windows, whole-second hints", ProviderSpec::hintsInWholeSeconds)
                .fallsShortTo(quotaUsed(0.88));
        tokenQuotas(
                "fixed one-second windows that headers show",
                tokens -> ProviderSpec.of(Quota.of(Meter.TOKENS, tokens.limit() / 60, Duration.ofSeconds(1))
                        .refilled(Refill.FIXED_WINDOW)));
        // Until its first turn a window is nearly empty, and nothing can be on time.
        Target onTimeAfterTurn = onTime(0.95).between(Duration.ofSeconds(22), length);
        tokenQuotas(
                        "fixed ten-second windows",
                        tokens -> ProviderSpec.of(Quota.of(Meter.TOKENS, tokens.limit() / 6, Duration.ofSeconds(10))
                                .refilled(Refill.FIXED_WINDOW)))
                .mustHold(onTimeAfterTurn);
        tokenQuotas(
                "fixed ten-second windows, headers sampled at the end",
                tokens -> ProviderSpec.of(Quota.of(Meter.TOKENS, tokens.limit() / 6, Duration.ofSeconds(10))
                                .refilled(Refill.FIXED_WINDOW))
                        .headersSampledLate());
        tokenQuotas("fixed windows", tokens -> ProviderSpec.of(tokens.refilled(Refill.FIXED_WINDOW)))
                .mustHold(onTimeAfterTurn);
        tokenQuotas("sliding windows", tokens -> ProviderSpec.of(tokens.refilled(Refill.SLIDING_WINDOW)));

        // Five and two and a half requests a second, with two seconds' worth left.
        Scenario daily = add("daily request limit")
                .traffic(web(CONVERSATION).callsPerSecond(3.75), jobs(CODE).callsPerSecond(15))
                .mustHold(WITH_ODD_WINDOWS);
        for (long perDay : new long[] {432_000, 216_000}) {
            Quota requests = Quota.of(Meter.REQUESTS, perDay, Duration.ofDays(1));
            daily.channel("openai", Limits.NONE, ProviderSpec.of(requests).startingLevel(2.0 / 86_400));
        }
    }

    /** Anthropic's headers give a reset only to the second, and round what remains. */
    private void shortWindows() {
        shortWindow(5, Refill.FIXED_WINDOW, HeaderStyle.ANTHROPIC);
        shortWindow(10, Refill.FIXED_WINDOW, HeaderStyle.ANTHROPIC);
        shortWindow(10, Refill.SLIDING_WINDOW, HeaderStyle.OPENAI);
        shortWindow(10, Refill.CONTINUOUS, HeaderStyle.ANTHROPIC);
        tokenQuotas(
                "sliding windows that reset with each expiry",
                tokens -> ProviderSpec.of(tokens.refilled(Refill.SLIDING_LOG)));
    }

    private void shortWindow(int seconds, Refill refill, HeaderStyle headers) {
        boolean anthropic = headers == HeaderStyle.ANTHROPIC;
        String profile = anthropic ? "anthropic" : "openai";
        Meter meter = anthropic ? Meter.INPUT_TOKENS : Meter.TOKENS;
        String name = refill.name().toLowerCase(Locale.ROOT).replace('_', ' ') + " of " + seconds + " s, " + profile
                + " headers";
        channels(
                        name,
                        profile,
                        tpm -> ProviderSpec.of(Quota.of(meter, tpm * seconds / 60, Duration.ofSeconds(seconds))
                                        .refilled(refill))
                                .headers(headers)
                                .hintsInWholeSeconds())
                .traffic(Arrays.stream(flood(QUOTA_TPM))
                        .map(flow -> flow.api(anthropic ? Api.MESSAGES : Api.CHAT))
                        .toArray(Flow[]::new))
                .mustHold(WITH_ODD_WINDOWS);
    }

    private Scenario slicesOfFullBuckets(String name, UnaryOperator<ProviderSpec> twist) {
        Scenario scenario = add(name).traffic(flood(QUOTA_TPM)).mustHold(WITH_ODD_WINDOWS);
        for (long tpm : CHANNEL_TPM) {
            Quota tokens = Quota.tokensPerMinute(tpm);
            ProviderSpec sliced = ProviderSpec.of(tokens, tokens.perSecondSlice(Refill.FIXED_WINDOW));
            scenario.channel("openai", Limits.NONE, twist.apply(sliced.latency(QUICK)));
        }
        return scenario;
    }

    private void faults() {
        Target noStampede = atMost(100, "busiest second", Attempts::busiestSecond);
        everyChannelDown("every channel answers 503", ProviderSpec::outage, Duration.ZERO, length)
                .mustHold(noStampede);
        everyChannelDown("every channel unreachable", ProviderSpec::unreachable, Duration.ZERO, length)
                .mustHold(noStampede);
        everyChannelDown(
                        "every channel answers 503 for 20 s, while earlier calls still end well",
                        ProviderSpec::outage,
                        length.dividedBy(4),
                        length.dividedBy(4).plusSeconds(20))
                .mustHold(noStampede);
        add("one channel of two fails 30%")
                .channel("openai", Limits.NONE, withHeaders(10_000_000).failing(0.3))
                .channel("openai", Limits.NONE, withHeaders(10_000_000))
                .traffic(web(CONVERSATION).callsPerSecond(20))
                .mustHold(served(0.99), atMost(1.1, "attempts a call", Attempts::perCall));
        add("the only channel fails 30%")
                .channel("openai", Limits.NONE, withHeaders(10_000_000).failing(0.3))
                .traffic(web(CONVERSATION).callsPerSecond(20))
                // The whole retry budget is used and no more, which serves about 70% of 1.1 attempts a call.
                .mustHold(
                        served(0.7),
                        atLeast(1.1, "attempts a call", Attempts::perCall),
                        atMost(1.15, "attempts a call", Attempts::perCall));
        add("the only channel fails 30%, and clients ignore x-should-retry")
                .channel("openai", Limits.NONE, withHeaders(10_000_000).failing(0.3))
                .traffic(web(CONVERSATION).callsPerSecond(20))
                .clientsIgnoreShouldRetry()
                .mustHold(served(0.97));
    }

    private interface Outage {
        ProviderSpec apply(ProviderSpec spec, Duration from, Duration to);
    }

    private Scenario everyChannelDown(String name, Outage outage, Duration from, Duration to) {
        Duration end = to.plusSeconds(20);
        Scenario scenario = new Scenario(name, end, streamed)
                .traffic(web(CONVERSATION).callsPerSecond(20))
                .mustHold(
                        under(0.05, "attempts a call", Attempts::perCall).between(from, to),
                        onTime(0.99).between(to.plus(GRACE), end),
                        served(1).between(to.plus(GRACE), end),
                        throttled(0.005).between(to, end));
        for (long tpm : CHANNEL_TPM) {
            scenario.channel("openai", Limits.NONE, outage.apply(withHeaders(tpm), from, to));
        }
        all.add(scenario);
        return scenario;
    }

    private void plenty() {
        Latency slow = new Latency(Duration.ofSeconds(5), Duration.ofMillis(30));
        nothingWaits("plenty of quota", "openai", ProviderSpec.openAi(30_000, 150_000_000));
        nothingWaits(
                "plenty of quota, slow replies",
                "openai",
                ProviderSpec.openAi(30_000, 150_000_000).latency(slow));
        nothingWaits("unlimited local server", "vllm", ProviderSpec.of());
    }

    private void nothingWaits(String name, String profile, ProviderSpec provider) {
        add(name)
                .channel(profile, Limits.NONE, provider)
                .traffic(flood(QUOTA_TPM))
                .mustHold(
                        served(1),
                        atMost(
                                1,
                                "longest interactive wait",
                                report -> report.calls().ofClass("interactive").addedSeconds(1)),
                        atMost(
                                        0,
                                        "longest wait when warm",
                                        report -> report.calls().addedSeconds(1))
                                .between(GRACE.multipliedBy(2), length));
    }

    private void sharing() {
        List<ClientConfig> tenants = List.of(tenant("small", 1), tenant("large", 1), tenant("heavy", 2));
        openAi("fair shares within a class", spec -> spec)
                .clients(tenants)
                .traffic(
                        new Flow("small", "batch", Sizes.fixed(400, 50)).tokensPerMinute(QUOTA_TPM),
                        new Flow("large", "batch", Sizes.fixed(7000, 50)).tokensPerMinute(QUOTA_TPM * 2),
                        new Flow("heavy", "batch", CODE).tokensPerMinute(QUOTA_TPM * 1.5))
                .mustHold(
                        atMost(0.05, "unfairness", report -> Attempts.unfairness(report, tenants))
                                .between(Duration.ZERO, length),
                        quotaUsed(0.95));
        openAi("a minimum share of 20% for batch", spec -> spec)
                .classes(ClassConfig.INTERACTIVE, new ClassConfig("batch", ClassConfig.BATCH.maxWait(), 0.2))
                .traffic(
                        web(CONVERSATION).tokensPerMinute(QUOTA_TPM * 2),
                        jobs(CODE).tokensPerMinute(QUOTA_TPM))
                .mustHold(atLeast(
                                0.19,
                                "batch share",
                                report -> Attempts.tokenShare(
                                        report, call -> call.client().equals("jobs")))
                        .between(Duration.ZERO, length));
        openAi("callers hang up, waiting and running", spec -> spec.failing(0.05))
                .traffic(
                        web(CONVERSATION).tokensPerMinute(QUOTA_TPM / 2).patience(Duration.ofSeconds(3)),
                        jobs(CODE).tokensPerMinute(QUOTA_TPM * 2).patience(Duration.ofSeconds(8)))
                .mustHold(throttled(0.005), quotaUsed(0.95));
    }

    private Scenario tokenQuotas(String name, Function<Quota, ProviderSpec> provider) {
        return channels(name, "openai", tpm -> provider.apply(Quota.tokensPerMinute(tpm)))
                .traffic(flood(QUOTA_TPM))
                .mustHold(WITH_ODD_WINDOWS);
    }

    private Scenario openAi(String name, UnaryOperator<ProviderSpec> twist) {
        return channels(name, "openai", tpm -> twist.apply(withHeaders(tpm)));
    }

    private Scenario channels(String name, String profile, LongFunction<ProviderSpec> providerOfTpm) {
        Scenario scenario = add(name);
        for (long tpm : CHANNEL_TPM) {
            scenario.channel(profile, Limits.NONE, providerOfTpm.apply(tpm).startingLevel(NEARLY_EMPTY));
        }
        return scenario;
    }

    private Scenario add(String name) {
        Scenario scenario = new Scenario(name, length, streamed);
        all.add(scenario);
        return scenario;
    }

    private static ProviderSpec withHeaders(long tpm) {
        return ProviderSpec.openAi(AMPLE_RPM, tpm);
    }

    private static Flow[] flood(double quotaTpm) {
        return new Flow[] {
            web(CONVERSATION).tokensPerMinute(quotaTpm / 2), jobs(CODE).tokensPerMinute(quotaTpm * 2)
        };
    }

    private static Flow[] cappedFlood(ToLongFunction<Work> charge) {
        return new Flow[] {
            web(CONVERSATION).maxTokens(CAPS).costPerMinute(QUOTA_TPM / 2, charge),
            jobs(CODE).maxTokens(CAPS).costPerMinute(QUOTA_TPM * 2, charge)
        };
    }

    private static long promptAndCap(Work work) {
        return work.promptTokens() + work.maxTokens();
    }

    private static Flow web(Sizes sizes) {
        return new Flow(Scenario.WEB.name(), Scenario.WEB.priorityClass(), sizes);
    }

    private static Flow jobs(Sizes sizes) {
        return new Flow(Scenario.JOBS.name(), Scenario.JOBS.priorityClass(), sizes);
    }

    private static ClientConfig tenant(String name, double weight) {
        return new ClientConfig(name, List.of(), "batch", weight, ModelMap.ALL, Limits.NONE, Limits.UNSET, null);
    }
}
