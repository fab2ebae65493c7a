package io.headgate.admin;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.headgate.core.config.ListenerConfig;
import io.headgate.core.config.Secret;
import io.headgate.core.status.ChannelStatus;
import io.headgate.core.status.ReloadResult;
import java.io.IOException;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class AdminServerTest {
    @RegisterExtension
    final AdminPort admin = new AdminPort();

    @Test
    void readinessFailsAtShutdownWhileHealthHolds() {
        assertThat(admin.get("/readyz").statusCode()).isEqualTo(200);
        admin.gateway.ready = false;
        assertThat(admin.get("/readyz").statusCode()).isEqualTo(503);
        assertThat(admin.get("/healthz").statusCode()).isEqualTo(200);
    }

    @Test
    void aTokenGuardsTheApiButNotProbesOrScrapes() {
        admin.gateway.token = new Secret("first");
        assertThat(admin.get("/admin/channels").statusCode()).isEqualTo(401);
        assertThat(admin.get("/admin/channels", "authorization", "Bearer firs").statusCode())
                .isEqualTo(401);
        assertThat(admin.get("/admin/channels", "authorization", "bearer first").statusCode())
                .isEqualTo(200);
        assertThat(admin.get("/healthz").statusCode()).isEqualTo(200);
        assertThat(admin.get("/metrics").statusCode()).isEqualTo(200);
    }

    @ParameterizedTest
    @ValueSource(strings = {"//admin/config", "/%61dmin/config", "/admin/config/", "/admin/nothing"})
    void anotherSpellingOfAPathStillNeedsTheToken(String path) {
        admin.gateway.token = new Secret("first");
        assertThat(admin.get(path).statusCode()).isEqualTo(401);
    }

    @Test
    void aReloadRotatesTheToken() {
        admin.gateway.token = new Secret("first");
        admin.gateway.token = new Secret("second");
        assertThat(admin.get("/admin/channels", "authorization", "Bearer first").statusCode())
                .isEqualTo(401);
        assertThat(admin.get("/admin/channels", "authorization", "Bearer second")
                        .statusCode())
                .isEqualTo(200);
    }

    @Test
    void withNoTokenAPageOnAnotherOriginIsRefused() throws IOException {
        assertThat(admin.post("/admin/channels/main/drain", "origin", "https://site.example")
                        .statusCode())
                .isEqualTo(403);
        assertThat(admin.gateway.states).containsEntry("main", ChannelStatus.State.ACTIVE);
        assertThat(admin.exchange("GET /admin/config HTTP/1.0\r\nHost: site.example:8081\r\n\r\n"))
                .startsWith("HTTP/1.1 403");

        String own = "http://127.0.0.1:" + admin.server.address().getPort();
        assertThat(admin.post("/admin/channels/main/drain", "origin", own).statusCode())
                .isEqualTo(200);
    }

    @Test
    void pipelinedRequestsAreAnsweredInOrder() throws IOException {
        admin.gateway.inFlight = 1;
        String replies = admin.exchange("""
                POST /admin/channels/main/drain?wait=200ms HTTP/1.1

                HEAD /readyz HTTP/1.1

                GET /healthz HTTP/1.1
                Connection: close

                """.replace("\n", "\r\n"));
        assertThat(replies).startsWith("HTTP/1.1 202").endsWith("\r\n\r\nok\n").doesNotContain("ready\n");
    }

    @Test
    void aRequestThatArrivesInPiecesIsAnswered() throws IOException {
        try (Socket socket = admin.connect()) {
            socket.setTcpNoDelay(true);
            for (String piece : List.of("POST /admin/rel", "oad HTTP/1.0\r\nContent-Length: 2\r\n\r\n", "{", "}")) {
                socket.getOutputStream().write(piece.getBytes(UTF_8));
                admin.get("/healthz");
            }
            assertThat(new String(socket.getInputStream().readAllBytes(), UTF_8))
                    .startsWith("HTTP/1.1 200");
        }
    }

    @Test
    void badRequestsGetAnErrorThatNamesTheCause() throws IOException {
        assertThat(admin.exchange("nonsense\r\n\r\n")).contains(" 400 ", "not valid HTTP");
        assertThat(admin.exchange("GET /admin/calls/%zz HTTP/1.0\r\n\r\n")).contains(" 400 ", "escape");
        assertThat(admin.exchange("POST /admin/reload HTTP/1.0\r\nContent-Length: 9999999\r\n\r\n"))
                .contains(" 413 ");
        assertThat(admin.get("/admin/calls?limit=many").body()).contains("limit must be a whole number");
        assertThat(admin.get("/admin/channels/main/drain").headers().firstValue("allow"))
                .hasValue("POST");
        assertThat(admin.get("/assets/..%2Fopenapi.json").statusCode()).isEqualTo(404);
    }

    @Test
    void tooManyHeadersAreRefusedBeforeTheyEnd() throws IOException {
        assertThat(admin.exchange("GET /healthz HTTP/1.1\r\n" + "a:b\r\n".repeat(2 * HeaderLimits.MAX_COUNT)))
                .contains(" 400 ", "too large");
    }

    @Test
    void theDashboardAndEveryFileThatItNamesNeedNoToken() {
        admin.gateway.token = new Secret("first");
        var page = admin.get("/");
        assertThat(page.headers().firstValue("content-security-policy").orElseThrow())
                .startsWith("default-src 'none'");
        assertThat(Pattern.compile("assets/[\\w.]+")
                        .matcher(page.body())
                        .results()
                        .map(MatchResult::group))
                .contains("assets/uPlot.iife.min.js")
                .allSatisfy(file ->
                        assertThat(admin.get("/" + file).statusCode()).as(file).isEqualTo(200));
    }

    @Test
    void idleConnectionsMakeWayForAHealthCheck() throws IOException {
        List<Socket> idle = new ArrayList<>();
        try {
            for (int i = 0; i < Connections.MAX; i++) {
                idle.add(admin.connect());
            }
            assertThat(admin.get("/healthz").statusCode()).isEqualTo(200);
            assertThat(idle.get(0).getInputStream().read()).isEqualTo(-1);
        } finally {
            for (Socket socket : idle) {
                socket.close();
            }
        }
    }

    @Test
    void healthIsAnsweredWhileAReloadBlocks() {
        CompletableFuture<Void> started = new CompletableFuture<>();
        CompletableFuture<ReloadResult> result = new CompletableFuture<>();
        admin.gateway.reload = () -> {
            started.complete(null);
            return result.join();
        };
        var reload = admin.send("POST", "/admin/reload");
        started.join();
        assertThat(admin.get("/healthz").statusCode()).isEqualTo(200);

        result.complete(new ReloadResult(List.of("channels.yaml:3: unknown key"), List.of()));
        assertThat(reload.join().statusCode()).isEqualTo(422);
        assertThat(reload.join().body()).contains("channels.yaml:3: unknown key");
    }

    @Test
    void aPortInUseIsNamed() {
        ListenerConfig taken =
                new ListenerConfig("127.0.0.1", admin.server.address().getPort(), null);
        assertThatThrownBy(() -> AdminServer.start(taken, () -> null, admin.gateway, admin.monitoring))
                .hasMessageContainingAll("admin.listen", "127.0.0.1:" + taken.port(), "in use");
    }
}
