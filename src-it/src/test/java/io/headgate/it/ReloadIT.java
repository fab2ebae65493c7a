package io.headgate.it;

import static io.headgate.it.GatewayProcess.until;
import static io.headgate.it.ScriptedScenario.CHAT;
import static io.headgate.it.ScriptedScenario.DONE;
import static io.headgate.it.ScriptedScenario.HELLO;
import static io.headgate.it.ScriptedScenario.HELLO_STREAMED;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Changes reach the running jar by being saved, as an operator's would. */
class ReloadIT {
    @TempDir
    Path folder;

    private ScriptedProvider provider;
    private GatewayProcess gateway;

    @BeforeEach
    void startProvider() throws IOException {
        provider = new ScriptedProvider();
    }

    @AfterEach
    void stop() throws IOException {
        provider.close();
        gateway.close();
    }

    @Test
    void aStreamAndAQueuedCallOutliveARotationOfTheProvidersKey() throws Exception {
        Path keyFile = Files.writeString(folder.resolve("key"), "old-provider-key\n");
        gateway = GatewayProcess.start(
                folder,
                channel("a", "api_key_file: key, limits: {concurrency: 1}")
                        + "classes: {interactive: {max_wait: 1m}}\n");
        CountDownLatch rotated = holdStreamsOpen();
        CompletableFuture<HttpResponse<String>> stream = gateway.postAsync(CHAT, HELLO_STREAMED);
        until(() -> provider.running() == 1);
        CompletableFuture<HttpResponse<String>> queued = gateway.postAsync(CHAT, HELLO_STREAMED);
        until(() -> gateway.metric("headgate_queue_depth") == 1);

        Path next = Files.writeString(folder.resolve("key.new"), "new-provider-key\n");
        Files.move(next, keyFile, StandardCopyOption.ATOMIC_MOVE);
        until(() -> gateway.output().contains("Config reloaded"));
        rotated.countDown();

        assertThat(stream.join().body()).endsWith(DONE);
        assertThat(queued.join().body()).endsWith(DONE);
        assertThat(provider.calls())
                .extracting(call -> call.request.header("authorization"))
                .containsExactly("Bearer old-provider-key", "Bearer new-provider-key");
        assertThat(provider.peakRunning()).isEqualTo(1);
        assertThat(gateway.output()).doesNotContain("provider-key");
    }

    @Test
    void aRotationDoesNotRefillASpentBudget() throws Exception {
        String spare = channel("spare", "priority: 2").replace("channels:\n", "");
        gateway = GatewayProcess.start(folder, channel("a", "api_key: old") + spare);
        provider.plays(call -> call.json(
                200,
                ScriptedProvider.COMPLETION,
                "x-ratelimit-limit-requests: 10",
                "x-ratelimit-remaining-requests: 0",
                "x-ratelimit-reset-requests: 24h0m0s"));
        assertThat(servedBy(gateway.post(CHAT, HELLO))).isEqualTo("a");

        save(channel("a", "api_key: new") + spare);

        assertThat(servedBy(gateway.post(CHAT, HELLO))).isEqualTo("spare");
    }

    @Test
    void aClientMovesToANewKeyWithNoCallRefused() throws Exception {
        String config = channel("a", "") + "clients: [{name: web, %s}]\n";
        gateway = GatewayProcess.start(folder, config.formatted("key: old-key"));
        String printed = GatewayProcess.run(folder, Map.of(), "key", "web").output();
        String key = printed.replaceAll("(?s).*(hg-[\\w-]{43}).*", "$1");
        String hash = printed.substring(printed.lastIndexOf("key_sha256")).strip();
        assertThat(statusWith(key)).isEqualTo(401);

        save(config.formatted("key: old-key, " + hash));
        assertThat(statusWith("old-key")).isEqualTo(200);
        assertThat(statusWith(key)).isEqualTo(200);

        save(config.formatted(hash));
        assertThat(statusWith("old-key")).isEqualTo(401);
        assertThat(statusWith(key)).isEqualTo(200);
    }

    @Test
    void aRemovedChannelFinishesItsStreamWhileNewCallsGoElsewhere() throws Exception {
        gateway = GatewayProcess.start(folder, channel("a", ""));
        CountDownLatch removed = holdStreamsOpen();
        CompletableFuture<HttpResponse<String>> stream = gateway.postAsync(CHAT, HELLO_STREAMED);
        until(() -> provider.running() == 1);

        save(channel("b", ""));
        removed.countDown();

        assertThat(stream.join().body()).endsWith(DONE);
        assertThat(servedBy(gateway.post(CHAT, HELLO_STREAMED))).isEqualTo("b");
    }

    @Test
    void aBrokenOrCutFileChangesNothingAndARestartSettingIsNamed() throws Exception {
        String whole = channel("a", "") + "clients: [{name: web, key: web-key}]\n";
        gateway = GatewayProcess.start(folder, whole);

        gateway.writeConfig(channel("b", ""));
        until(() -> gateway.output().contains("any key would be accepted"));
        gateway.writeConfig(channel("b", "wieght: 2"));
        HttpResponse<String> refusal = gateway.admin("POST", "/admin/reload");

        assertThat(refusal.statusCode()).isBetween(400, 499);
        assertThat(refusal.body()).contains("channels.yaml:5", "did you mean");
        assertThat(statusWith("other-key")).isEqualTo(401);
        assertThat(servedBy(gateway.post(CHAT, HELLO, "authorization", "Bearer web-key")))
                .isEqualTo("a");

        gateway.writeConfig(whole + "data_dir: elsewhere\n");
        HttpResponse<String> reload = gateway.admin("POST", "/admin/reload");

        assertThat(reload.statusCode()).isEqualTo(200);
        assertThat(reload.body()).contains("data_dir");
    }

    private String channel(String name, String settings) {
        return "channels:\n  - {name: %s, provider: openai, base_url: '%s/v1', %s}\n"
                .formatted(name, provider.url(), settings);
    }

    private void save(String yaml) throws IOException {
        long before = reloads();
        gateway.writeConfig(yaml);
        until(() -> reloads() > before);
    }

    private long reloads() {
        return gateway.output()
                .lines()
                .filter(line -> line.contains("Config reloaded"))
                .count();
    }

    private CountDownLatch holdStreamsOpen() {
        CountDownLatch release = new CountDownLatch(1);
        provider.plays(call -> {
            call.startStream().send(ScriptedProvider.delta("hello"));
            release.await();
            call.send(DONE).endStream();
        });
        return release;
    }

    private int statusWith(String key) {
        return gateway.post(CHAT, HELLO, "authorization", "Bearer " + key).statusCode();
    }

    private static String servedBy(HttpResponse<String> reply) {
        assertThat(reply.statusCode()).as(reply.body()).isEqualTo(200);
        return reply.headers().firstValue("x-headgate-channel").orElseThrow();
    }
}
