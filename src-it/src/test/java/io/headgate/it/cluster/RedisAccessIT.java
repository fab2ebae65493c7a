package io.headgate.it.cluster;

import static io.headgate.it.GatewayProcess.until;
import static org.assertj.core.api.Assertions.assertThat;

import io.headgate.it.Certificates;
import io.headgate.it.GatewayProcess;
import io.headgate.it.ScriptedProvider;
import io.headgate.it.Tools;
import java.io.IOException;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The ways to reach Redis. */
class RedisAccessIT {
    private static final String PASSWORD = "open-sesame";
    private static final String WITH_PASSWORD = "requirepass " + PASSWORD + "\nmasterauth " + PASSWORD + "\n";

    @TempDir
    Path folder;

    private ScriptedProvider provider;

    @BeforeEach
    void startProvider() throws IOException {
        Tools.require("redis-server");
        provider = new ScriptedProvider();
    }

    @AfterEach
    void stopProvider() throws IOException {
        if (provider != null) {
            provider.close();
        }
    }

    private GatewayProcess serve(String cluster) throws IOException {
        return GatewayProcess.start(
                Files.createTempDirectory(folder, "replica"), """
                cluster: {%s}
                channels: [{name: a, provider: openai, base_url: "%s/v1", api_key: provider-key}]
                """.formatted(cluster, provider.url()));
    }

    private static void assertServes(GatewayProcess gateway) {
        assertThat(gateway.post("/v1/chat/completions", "{\"model\":\"m\"}").statusCode())
                .isEqualTo(200);
    }

    private static void awaitConnected(GatewayProcess gateway) {
        until(() -> gateway.metric("headgate_cluster_connected") == 1);
    }

    @Test
    void aReplicaStartsWithoutRedisAndJoinsItOverTlsWithAPassword() throws Exception {
        Certificates certificates = Certificates.get();
        String tls = "port 0\ntls-port $PORT\ntls-auth-clients no\ntls-cert-file '%s'\ntls-key-file '%s'\n"
                .formatted(certificates.certFile, certificates.keyFile);
        try (RedisServer redis = RedisServer.of(folder, tls + WITH_PASSWORD)) {
            String url = "redis: \"rediss://:" + PASSWORD + "@localhost:" + redis.port + "\"";
            try (GatewayProcess gateway = serve(url + ", replicas: 4, " + certificates.caSetting())) {
                assertServes(gateway);
                until(() -> gateway.output().contains("keeping to 1/4"));
                redis.start();
                awaitConnected(gateway);
                assertThat(gateway.output()).doesNotContain(PASSWORD);
            }
            try (GatewayProcess untrusting = serve(url)) {
                until(() -> untrusting.output().contains("Cannot use Redis"));
                assertServes(untrusting);
                until(() -> redis.output().contains("certificate unknown"));
                assertThat(untrusting.metric("headgate_cluster_connected")).isZero();
            }
        }
    }

    @Test
    void aReplicaThatStartsWhileRedisIsFrozenListensOnlyOnceItHasFallenBack() throws Exception {
        try (RedisServer redis = RedisServer.of(folder, "").start()) {
            redis.freeze(true);
            try (GatewayProcess gateway = serve("redis: \"" + redis.url() + "\"")) {
                HttpResponse<String> reply =
                        gateway.post("/v1/chat/completions", "{\"model\":\"m\"}", "x-headgate-max-wait", "0");
                assertThat(reply.statusCode()).as(reply.body()).isEqualTo(200);
                redis.freeze(false);
                awaitConnected(gateway);
            }
        }
    }

    @Test
    void aWrongPasswordIsNamedOnceAndNotShown() throws Exception {
        try (RedisServer redis = RedisServer.of(folder, WITH_PASSWORD).start();
                GatewayProcess gateway = serve("redis: \"redis://:not-the-one@127.0.0.1:" + redis.port + "\"")) {
            assertServes(gateway);
            until(() -> gateway.output().contains("WRONGPASS"));
            assertThat(gateway.output()).containsOnlyOnce("WRONGPASS").doesNotContain("not-the-one");
        }
    }

    @Test
    void aReplicaFollowsSentinelToANewMaster() throws Exception {
        try (RedisServer master = RedisServer.of(folder, WITH_PASSWORD).start();
                RedisServer standby = RedisServer.of(folder, WITH_PASSWORD + "replicaof 127.0.0.1 " + master.port)
                        .start();
                RedisServer sentinel = RedisServer.sentinel(folder, master, PASSWORD)) {
            until(() -> standby.output().contains("Finished with success"));
            sentinel.start();
            String url = "redis-sentinel://:" + PASSWORD + "@127.0.0.1:" + sentinel.port + "#main";
            try (GatewayProcess gateway = serve("redis: \"" + url + "\"")) {
                awaitConnected(gateway);
                until(() -> sentinel.output().contains("+slave"));
                master.close();
                until(() -> gateway.output().contains("Cannot use Redis"));
                assertServes(gateway);
                until(() -> sentinel.output().contains("+switch-master"));
                awaitConnected(gateway);
            }
        }
    }
}
