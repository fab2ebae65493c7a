package io.headgate.it.cluster;

import static io.headgate.it.GatewayProcess.until;
import static io.headgate.it.ScriptedProvider.COMPLETION;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assertions.assertAll;

import io.headgate.it.GatewayProcess;
import io.headgate.it.ScriptedProvider;
import io.headgate.server.memory.StateOwners;
import io.headgate.sim.http.Destination;
import io.headgate.sim.http.LoadDriver;
import io.headgate.sim.http.ProviderServer;
import io.headgate.sim.provider.Latency;
import io.headgate.sim.provider.ProviderSpec;
import io.headgate.sim.traffic.Flow;
import io.headgate.sim.traffic.Sizes;
import io.lettuce.core.RedisClient;
import io.lettuce.core.api.sync.RedisCommands;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Three gateway processes on one redis-server. Each test has a channel and a model of its own. */
class ClusterIT {
    private static final String CHAT = "/v1/chat/completions";
    private static final String[] WEB = {"Authorization", "Bearer web-key-0123456789"};
    private static final String[] JOBS = {"Authorization", "Bearer jobs-key-0123456789"};
    private static final String[] METERED = {"Authorization", "Bearer metered-key-0123456789"};
    private static final String FALLBACK_LINE = "Cannot use Redis";

    private static RedisServer redis;
    private static ScriptedProvider provider;
    private static ProviderServer silent;
    private static final List<GatewayProcess> replicas = new ArrayList<>();

    @BeforeAll
    static void start(@TempDir Path folder) throws IOException {
        redis = RedisServer.of(folder, "").start();
        provider = new ScriptedProvider();
        silent = ProviderServer.start(ProviderSpec.of().latency(Latency.NONE));
        StringBuilder yaml = new StringBuilder("""
                cluster: {redis: "%s"}
                clients:
                  - {name: web, key: web-key-0123456789, class: interactive}
                  - {name: jobs, key: jobs-key-0123456789, class: batch}
                  - {name: metered, key: metered-key-0123456789, limits: {tpm: 6000}}
                channels:
                  - {name: typed, provider: openai, base_url: "%s", api_key: provider-key, models: [sim-model],
                     limits: {rpm: 1200}}
                """.formatted(redis.url(), silent.baseUrl()));
        for (String channel : List.of(
                "plain, models: [plain]",
                "slots, models: [slots], limits: {concurrency: 10}",
                "pausing, models: [pausing]",
                "parking, models: [parking]",
                "first, models: [two]",
                "second, models: [two], priority: 2")) {
            yaml.append("  - {name: %s, provider: openai, base_url: \"%s/v1\", api_key: provider-key}\n"
                    .formatted(channel, provider.url()));
        }
        for (int i = 0; i < 3; i++) {
            replicas.add(GatewayProcess.start(folder.resolve("replica-" + i), yaml.toString()));
        }
    }

    @AfterAll
    static void stop() throws IOException {
        try (RedisServer started = redis;
                ScriptedProvider scripted = provider;
                ProviderServer simulated = silent) {
            assertAll(replicas.stream().map(replica -> replica::close));
        }
    }

    @BeforeEach
    void awaitOneFleet() {
        provider.plays(call -> call.json(200, COMPLETION));
        until(() -> replicas.stream()
                .allMatch(replica -> isConnected(replica) && replica.metric("headgate_cluster_replicas") == 3));
    }

    private static boolean isConnected(GatewayProcess replica) {
        return replica.metric("headgate_cluster_connected") == 1;
    }

    private static String chat(String model) {
        return "{\"model\":\"" + model + "\",\"messages\":[{\"role\":\"user\",\"content\":\"a private prompt\"}]}";
    }

    private static String channelOf(HttpResponse<String> reply) {
        return reply.headers().firstValue("x-headgate-channel").orElse(reply.body());
    }

    private static void awaitEverywhere(String channel, String state) {
        until(() -> replicas.stream()
                .allMatch(replica -> replica.admin("GET", "/admin/channels/" + channel)
                        .body()
                        .contains("\"" + state + "\"")));
    }

    private static List<CompletableFuture<HttpResponse<String>>> batch(GatewayProcess replica, int calls) {
        return Stream.generate(() -> replica.postAsync(CHAT, chat("slots"), JOBS))
                .limit(calls)
                .toList();
    }

    private static void assertServed(List<CompletableFuture<HttpResponse<String>>> calls) {
        assertThat(calls).extracting(call -> call.join().statusCode()).containsOnly(200);
    }

    /** Holds each call until the returned semaphore lets it go, and counts the most that were held at once. */
    private static Semaphore holdCalls(AtomicInteger held, AtomicInteger most) {
        Semaphore answers = new Semaphore(0);
        provider.plays(call -> {
            most.accumulateAndGet(held.incrementAndGet(), Math::max);
            answers.acquire();
            held.decrementAndGet();
            call.json(200, COMPLETION);
        });
        return answers;
    }

    @Test
    void tenSlotsGoWhereTheDemandIsAndTheProviderNeverSeesMore() {
        AtomicInteger held = new AtomicInteger();
        AtomicInteger most = new AtomicInteger();
        Semaphore answers = holdCalls(held, most);
        List<CompletableFuture<HttpResponse<String>>> calls = new ArrayList<>(batch(replicas.get(0), 40));
        until(() -> held.get() == 10);
        until(() -> replicas.get(0).metric("headgate_cluster_share_ratio", "\"slots\"") > 0.99);

        calls.addAll(batch(replicas.get(1), 30));
        calls.addAll(batch(replicas.get(2), 30));
        until(() -> {
            answers.release();
            return calls.stream().allMatch(CompletableFuture::isDone);
        });
        assertServed(calls);
        assertThat(most).hasValue(10);
    }

    @Test
    void aKilledReplicaGivesItsSlotsBackAndItsSuccessorKnowsOfADrain() throws IOException {
        AtomicInteger held = new AtomicInteger();
        Semaphore answers = holdCalls(held, new AtomicInteger());
        batch(replicas.get(2), 10);
        until(() -> held.get() == 10);
        replicas.get(2).admin("POST", "/admin/channels/first/drain");
        awaitEverywhere("first", "drained");
        replicas.get(2).kill();

        List<CompletableFuture<HttpResponse<String>>> calls = batch(replicas.get(0), 10);
        until(() -> held.get() == 20);
        answers.release(100);
        assertServed(calls);

        replicas.get(2).launch();
        assertThat(channelOf(replicas.get(2).post(CHAT, chat("two"), WEB))).isEqualTo("second");
        replicas.get(1).admin("POST", "/admin/channels/first/resume");
        awaitEverywhere("first", "active");
    }

    @Test
    void aPauseAndAParkedChannelReachReplicasThatNeverCalled() {
        provider.plays(call -> call.json(429, "{}", "Retry-After: 120"));
        assertThat(replicas.get(0).post(CHAT, chat("pausing"), WEB).statusCode())
                .isEqualTo(429);
        provider.plays(call -> call.json(401, "{\"error\":{\"code\":\"invalid_api_key\"}}"));
        replicas.get(0).post(CHAT, chat("parking"), WEB);
        // Each report holds both, and the pause came first.
        awaitEverywhere("parking", "parked");

        int sent = provider.calls().size();
        assertThat(replicas.get(1).post(CHAT, chat("pausing"), WEB).body()).contains("predicted_wait");
        assertThat(replicas.get(2).post(CHAT, chat("parking"), WEB).statusCode())
                .isEqualTo(503);
        assertThat(provider.calls()).hasSize(sent);
    }

    @Test
    void aClientsQuotaIsSpentOnceOverAllReplicas() {
        provider.plays(call -> call.json(200, COMPLETION.replace("\"prompt_tokens\":9", "\"prompt_tokens\":60000")));
        assertThat(replicas.get(0).post(CHAT, chat("plain"), METERED).statusCode())
                .isEqualTo(200);
        provider.plays(call -> call.json(200, COMPLETION));
        // Left to itself, a replica would refill faster than these calls spend.
        for (GatewayProcess replica : replicas) {
            await().atMost(GatewayProcess.PATIENCE)
                    .pollInterval(Duration.ofMillis(200))
                    .until(() ->
                            replica.post(CHAT, chat("plain"), METERED).body().contains("tokens a minute"));
        }
    }

    @Test
    void aTypedInLimitHoldsForAFloodOverAllReplicas() throws InterruptedException {
        long start = System.nanoTime();
        Flow flood = new Flow("jobs", "batch", Sizes.fixed(10, 1)).callsPerSecond(400);
        AtomicInteger turn = new AtomicInteger();
        LoadDriver.run(
                Flow.calls(List.of(flood), Duration.ofSeconds(5), 1),
                call -> Destination.of(
                        URI.create(replicas.get(turn.getAndIncrement() % 3).url() + "/v1"), "jobs-key-0123456789"),
                Latency.NONE,
                Duration.ofSeconds(12));
        // Each replica gets fewer calls than the limit, so one that counted only its own would send them all.
        long sent = silent.stats().calls();
        double refill = 20 * (System.nanoTime() - start) / 1e9;
        assertThat(sent).isBetween(1L, Math.round(1.1 * (1200 + refill)));
    }

    private static void assertFollowUpReturnsToSecond(String id, GatewayProcess replica) {
        try (RedisClient client = RedisClient.create(redis.url())) {
            RedisCommands<String, String> commands = client.connect().sync();
            until(() -> commands.hexists("headgate:v1:owners", Long.toHexString(StateOwners.keyOf(id))));
        }
        String followUp = "{\"model\":\"two\",\"previous_response_id\":\"" + id + "\"}";
        assertThat(channelOf(replica.post("/v1/responses", followUp, WEB))).isEqualTo("second");
    }

    /** Has the channel that is not preferred make a response, through the first replica. */
    private static void respondFromSecond(String id) {
        provider.plays(call -> call.json(200, "{\"id\":\"" + id + "\",\"usage\":{\"input_tokens\":9}}"));
        replicas.get(0).admin("POST", "/admin/channels/first/drain");
        assertThat(channelOf(replicas.get(0).post("/v1/responses", "{\"model\":\"two\",\"input\":\"hi\"}", WEB)))
                .isEqualTo("second");
        provider.plays(call -> call.json(200, "{\"id\":\"resp_other\"}"));
        replicas.get(0).admin("POST", "/admin/channels/first/resume");
    }

    @Test
    void aFollowUpOnAnotherReplicaReturnsToItsAccountAndRedisHoldsNoSecrets() {
        respondFromSecond("resp_1");
        awaitEverywhere("first", "active");
        assertFollowUpReturnsToSecond("resp_1", replicas.get(1));
        assertThat(replicas.get(2).get("/v1/responses/resp_1", JOBS).statusCode())
                .isEqualTo(404);
        replicas.get(0).post(CHAT, chat("plain"), WEB);

        try (RedisClient client = RedisClient.create(redis.url())) {
            RedisCommands<String, String> commands = client.connect().sync();
            until(() -> commands.hvals("headgate:v1:replicas").toString().contains("plain/plain"));
            assertThat(commands.keys("*")).containsOnly("headgate:v1:replicas", "headgate:v1:owners");
            for (String key : commands.keys("*")) {
                assertThat(commands.ttl(key)).isPositive();
                assertThat(commands.hgetall(key).toString()).doesNotContain("-key", "private", "resp_1");
            }
        }
    }

    private static long fallbackLines(GatewayProcess replica) {
        return replica.output()
                .lines()
                .filter(line -> line.contains(FALLBACK_LINE))
                .count();
    }

    private static void assertServesWithoutRedis(List<Long> linesBefore) {
        for (int i = 0; i < 3; i++) {
            GatewayProcess replica = replicas.get(i);
            assertServed(batch(replica, 8));
            until(() -> !isConnected(replica));
            assertServed(batch(replica, 8));
            long expected = linesBefore.get(i) + 1;
            until(() -> fallbackLines(replica) >= expected);
            assertThat(fallbackLines(replica)).isEqualTo(expected);
        }
    }

    @Test
    void aFrozenRedisFailsNoCall() throws Exception {
        List<Long> lines = replicas.stream().map(ClusterIT::fallbackLines).toList();
        redis.freeze(true);
        try {
            assertServesWithoutRedis(lines);
        } finally {
            redis.freeze(false);
        }
        awaitOneFleet();
    }

    @Test
    void aRedisThatRestartsEmptyFailsNoCallAndLearnsTheOwnersAgain() throws Exception {
        respondFromSecond("resp_2");
        List<Long> lines = replicas.stream().map(ClusterIT::fallbackLines).toList();
        redis.close();
        try {
            assertServesWithoutRedis(lines);
        } finally {
            redis.start();
        }
        awaitOneFleet();
        awaitEverywhere("first", "active");
        assertFollowUpReturnsToSecond("resp_2", replicas.get(2));
    }
}
