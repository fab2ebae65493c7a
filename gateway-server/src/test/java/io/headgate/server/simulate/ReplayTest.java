package io.headgate.server.simulate;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.headgate.admin.traffic.CallJson;
import io.headgate.core.config.ChannelConfig;
import io.headgate.core.config.ClientConfig;
import io.headgate.core.config.Endpoint;
import io.headgate.core.config.Limits;
import io.headgate.core.config.ModelMap;
import io.headgate.core.config.Policy;
import io.headgate.core.provider.Api;
import io.headgate.core.provider.Meter;
import io.headgate.core.provider.Profiles;
import io.headgate.sim.provider.Latency;
import io.headgate.sim.provider.Work;
import io.headgate.sim.trace.TraceException;
import io.headgate.sim.traffic.SimCall;
import java.io.IOException;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ReplayTest {
    private static final String LOG_LINE = """
            {"v":1,"time":"%s","client":"web","class":"interactive","api":"chat","model":"m","stream":false,\
            "status":200,"outcome":"served","estimate":{"prompt_tokens":900},\
            "usage":{"input_tokens":1000,"cached_tokens":600,"output_tokens":%s},\
            "attempts":[{"channel":"main","model":"m","duration_ms":%s,"status":200}],"rate_limit_headers":{\
            "x-ratelimit-limit-tokens":"120000","x-ratelimit-remaining-tokens":"30000","x-ratelimit-limit-requests":"10000",\
            "x-ratelimit-remaining-requests":"9999","x-ratelimit-reset-requests":"8.64s"}}
            """;

    @TempDir
    Path dir;

    @Test
    void trafficWithinTheLimitIsAllOnTime() throws IOException, TraceException {
        String report = Replay.run(policy(channel("main", 120_000)), steadyTrace(), options(1, Map.of()));

        assertThat(report)
                .contains("Replayed 1,200 calls over 0:20:00.", "No limit binds")
                .containsPattern("interactive +1,200 +100.0% +100.0% +0 +0 ")
                .containsPattern("main +120,000 tokens per min +config +50.0% +1,200 +0");
    }

    @Test
    void moreTrafficShowsWhatBindsAndAnotherKeyRelievesIt() throws IOException, TraceException {
        ReplayOptions tripled = options(3, Map.of("", 120_000L));

        assertThat(Replay.run(policy(channel("main", 0)), steadyTrace(), tripled))
                .contains("Replayed 3,600 calls", "The limit that binds: tokens per min, most of all at main / *.")
                .contains("Not served, ", "xxx");
        assertThat(Replay.run(policy(channel("main", 0), channel("spare", 0)), steadyTrace(), tripled))
                .containsPattern("interactive +3,600 +100.0%")
                .doesNotContain("Not served");
    }

    @Test
    void saysWhenItKnowsNoLimits() throws IOException, TraceException {
        assertThat(Replay.run(policy(channel("main", 0)), steadyTrace(), options(1, Map.of())))
                .contains("No rate limits are known for main");
    }

    @Test
    void anEmptyLogBesideItsRotatedFileIsPassedOver() throws IOException, TraceException {
        Path rotated =
                Files.writeString(dir.resolve("usage.jsonl.1"), LOG_LINE.formatted("2027-01-02T15:00:09Z", 1, 1));
        List<Path> files = List.of(Files.createFile(dir.resolve("usage.jsonl")), rotated);

        assertThat(Replay.run(policy(channel("main", 0)), files, options(1, Map.of())))
                .contains("Replayed 1 call");
    }

    @Test
    void takesLimitsAndSpeedFromAUsageLog() throws IOException, TraceException {
        List<Path> log = file(LOG_LINE.formatted("2027-01-02T15:00:09Z", 100, 2300)
                + "{\"v\":1,\"event\":\"dropped\"}\n{\"v\":1,\"time\":\"2027-\n"
                + LOG_LINE.formatted("2027-01-02T15:00:00Z", 50, 1300));
        Policy policy = policy(channel("main", 0));

        RecordedTraffic recorded = RecordedTraffic.read(log, policy);

        assertThat(recorded.calls()).map(SimCall::atNanos).containsExactly(0L, 9_000_000_000L);
        assertThat(recorded.limits().startingLevels(new Pool("main", "m")))
                .isEqualTo(Map.of(Meter.TOKENS, 0.25, Meter.REQUESTS, 0.9999));
        assertThat(recorded.latency()).isEqualTo(new Latency(Duration.ofMillis(300), Duration.ofMillis(20)));
        assertThat(Replay.run(policy, log, options(1, Map.of())))
                .containsPattern("main / m +10,000 requests per day +log")
                .containsPattern("main / m +120,000 tokens per min +log")
                .contains("not JSON: 1.");
    }

    @Test
    void leavesOutCacheReadsWhereTheyAreFree() throws IOException, TraceException {
        List<Path> log = file(LOG_LINE.formatted("2027-01-02T15:00:00Z", 1, 1));
        ChannelConfig anthropic =
                ChannelConfig.of("main", Profiles.ANTHROPIC, channel("main", 0).endpoint(), Limits.NONE);

        assertThat(RecordedTraffic.read(log, policy(anthropic))
                        .calls()
                        .get(0)
                        .work()
                        .promptTokens())
                .isEqualTo(400);
    }

    @Test
    void readsWhatTheGatewayWrites() throws URISyntaxException, TraceException {
        Path fixture = Path.of(ReplayTest.class.getResource("/usage-v1.jsonl").toURI());

        assertThat(RecordedTraffic.read(List.of(fixture), policy(channel("main", 0)))
                        .calls())
                .map(call -> call.client() + " " + call.api() + " " + call.work())
                .containsExactly(
                        "web CHAT " + new Work(1000, 4096, 50, true), "etl EMBEDDINGS " + new Work(12, -1, 0, false));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "{\"v\":2} | input:1: the line has format version \"2\"",
                "{\"v\":1,\"time\":\"today\"} | input:1: time \"today\" is not written like",
                "{\"level\":\"info\"} | input:1: not a line of Headgate's usage log",
                "time,prompt_tokens,output_tokens | no calls to replay",
                "time,prompt_tokens,output_tokens,class~0,1,1,bulk | no class \"bulk\"; its classes are [interactive, batch]"
            })
    void namesWhatIsWrongWithItsInput(String text, String cause) {
        assertThatThrownBy(() ->
                        Replay.run(policy(channel("main", 0)), file(text.replace('~', '\n')), options(1, Map.of())))
                .isInstanceOf(TraceException.class)
                .hasMessageContaining(cause);
    }

    @Test
    void refusesALimitForAChannelThatIsNotThere() {
        assertThatThrownBy(() -> Replay.run(policy(channel("main", 0)), steadyTrace(), options(1, Map.of("mian", 5L))))
                .hasMessageContaining("no channel \"mian\"; its channels are [main]");
    }

    @Test
    void aRepeatAndACallThatTheProviderFoundInvalidAreNoDemand() throws Exception {
        String served = LOG_LINE.formatted("2027-01-31T18:17:03.979Z", 10, 300);
        String repeat = served.replaceAll("\"attempts\":\\[.*?],", "");
        String invalid = served.replace("200,\"outcome\":\"served", "400,\"outcome\":\"failed");

        assertThat(Replay.run(policy(channel("main", 0)), file(served + repeat + invalid), options(1, Map.of())))
                .contains("drew on no budget: 2.");
    }

    @Test
    void aLogFieldOfTheWrongTypeReadsAsAbsent() throws Exception {
        String served = LOG_LINE.formatted("2027-01-31T18:17:03.979Z", 10, "\"slow\"")
                .replace("\"stream\":false", "\"stream\":[]")
                .replace("\"status\":200", "\"status\":{}");
        String noModel = served.replace("\"model\":\"m\"", "\"model\":{}");

        assertThat(Replay.run(policy(channel("main", 0)), file(served + noModel), options(1, Map.of())))
                .contains("drew on no budget: 1.");
    }

    @Test
    void aClientsCapOnOutputHoldsInTheReplay() throws Exception {
        ClientConfig capped = new ClientConfig("web", List.of(), "batch", 1, ModelMap.ALL, Limits.NONE, 500, null);
        SimCall call = new SimCall(0, "web", "", Api.CHAT, "m", new Work(10, 4096, 900, false), SimCall.PATIENT);

        Workload workload = Workload.of(
                Policy.of(List.of(channel("a", 1000)), List.of(capped)), List.of(call), options(1, Map.of()));

        assertThat(workload.calls().get(0).work()).isEqualTo(new Work(10, 500, 500, false));
    }

    @Test
    void movingAClientToALowerClassMovesItsLoggedCalls() throws Exception {
        Work work = new Work(10, 10, 10, false);
        List<SimCall> logged = List.of(
                new SimCall(0, "nightly", "interactive", Api.CHAT, "m", work, SimCall.PATIENT),
                new SimCall(1, "web", "batch", Api.CHAT, "m", work, SimCall.PATIENT),
                new SimCall(2, "web", "interactive", Api.CHAT, "m", work, SimCall.PATIENT));
        List<ClientConfig> clients =
                List.of(ClientConfig.of("nightly", "batch"), ClientConfig.of("web", "interactive"));

        Workload workload = Workload.of(Policy.of(List.of(channel("a", 1000)), clients), logged, options(1, Map.of()));

        assertThat(workload.calls()).map(SimCall::priorityClass).containsExactly("batch", "batch", "interactive");
    }

    @Test
    void twoKeysOfOneAccountShareItsSmallestTypedInLimit() throws Exception {
        Policy policy = policy(keyOf("org", "one", 240_000), keyOf("org", "two", 120_000), keyOf("org", "three", 0));

        assertThat(Replay.run(policy, steadyTrace(), options(1, Map.of())))
                .containsPattern("org +120,000 tokens per min +config +50.0% +1,200 +0")
                .doesNotContain("240,000", "No rate limits are known");
    }

    @Test
    void aLimitGivenForOneKeyHoldsForItsAccount() throws Exception {
        Policy policy = policy(keyOf("org", "one", 0), keyOf("org", "two", 0));

        assertThat(Replay.run(policy, steadyTrace(), options(1, Map.of("", 900_000L, "two", 120_000L))))
                .containsPattern("org / \\* +120,000 tokens per min +flags +50.0% +1,200 +0");
    }

    @Test
    void aBacklogThatOutlastsTheRecordingCountsInTheProvidersCalls() throws Exception {
        List<Path> burst = file("seconds,prompt_tokens,output_tokens,class\n" + "0,1000,10,batch\n".repeat(100));

        assertThat(Replay.run(policy(channel("main", 60_000)), burst, options(1, Map.of())))
                .containsPattern("batch +100 +100.0%")
                .containsPattern("config +\\S+% +100 +0\n");
    }

    @Test
    void aLimitThatRefusesCallsWithoutAWaitIsNotDenied() throws Exception {
        ClientConfig limited = new ClientConfig(
                "web", List.of(), "interactive", 1, ModelMap.ALL, new Limits(1, 0, 0), Limits.UNSET, null);
        Policy policy = Policy.of(List.of(channel("main", 0)), List.of(limited));
        List<Path> log = file(LOG_LINE.formatted("2027-01-02T15:00:00Z", 1, 1).repeat(3));

        assertThat(Replay.run(policy, log, options(1, Map.of())))
                .contains("Not served, client_quota: 2", "some were refused at once")
                .doesNotContain("No limit binds");
    }

    @Test
    void saysHowManyCallsTheLogLacks() throws Exception {
        String gap = new String(CallJson.gapLine(0, 700), UTF_8);
        List<Path> log = file(gap + LOG_LINE.formatted("2027-01-02T15:00:00Z", 1, 1) + gap);

        assertThat(Replay.run(policy(channel("main", 0)), log, options(1, Map.of())))
                .contains("the gateway could not write them to its log: 1400.");
    }

    /** 60,000 tokens a minute for 20 minutes. */
    private List<Path> steadyTrace() throws IOException {
        return file(IntStream.range(0, 1200)
                .mapToObj(second -> second + ",1000,10\n")
                .collect(Collectors.joining("", "seconds,prompt_tokens,output_tokens\n", "")));
    }

    private List<Path> file(String text) throws IOException {
        return List.of(Files.writeString(dir.resolve("input"), text));
    }

    private static ReplayOptions options(double scale, Map<String, Long> tpm) {
        return new ReplayOptions(scale, null, null, Map.of(), tpm, 1);
    }

    private static Policy policy(ChannelConfig... channels) {
        return Policy.of(List.of(channels), List.of());
    }

    private static ChannelConfig keyOf(String account, String name, long tpm) {
        ChannelConfig key = channel(name, tpm);
        return new ChannelConfig(
                name, key.profile(), key.endpoint(), account, key.models(), key.pools(), 1, 1, key.limits());
    }

    private static ChannelConfig channel(String name, long tpm) {
        Endpoint neverCalled = Endpoint.of(URI.create("http://127.0.0.1:1/v1"), null);
        return ChannelConfig.of(name, Profiles.OPENAI, neverCalled, new Limits(Limits.UNSET, tpm, Limits.UNSET));
    }
}
