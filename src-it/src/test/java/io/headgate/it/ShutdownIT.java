package io.headgate.it;

import static io.headgate.it.GatewayProcess.until;
import static io.headgate.it.ScriptedProvider.delta;
import static org.assertj.core.api.Assertions.assertThat;

import io.headgate.it.RawHttp.Message;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;

class ShutdownIT extends ScriptedScenario {
    @Test
    void sigtermFailsReadinessAnswersTheQueueAndLetsAStreamFinish() throws Exception {
        serveA("limits: {concurrency: 1}", "shutdown_grace: 24s\n");
        CountDownLatch finish = new CountDownLatch(1);
        a.plays(call -> {
            call.startStream().send(delta("a"));
            finish.await();
            call.send(DONE).endStream();
        });
        CompletableFuture<Message> stream = callAsync(CHAT, HELLO_STREAMED);
        until(() -> a.running() == 1);
        CompletableFuture<Message> waiting = callAsync(CHAT, HELLO, "x-headgate-class: batch");
        until(() -> queued() == 1);

        gateway.process().destroy();

        until(() -> get("/readyz").status() == 503);
        assertThat(get("/healthz").status()).isEqualTo(200);
        assertRefused(call(CHAT, HELLO), 503, "shutting_down");
        assertRefused(waiting.join(), 503, "shutting_down");
        finish.countDown();
        assertThat(stream.join().body()).isEqualTo(delta("a") + DONE);
        assertThat(gateway.process().waitFor()).isZero();
        assertThat(gateway.usageLog()).contains(stream.join().header("x-request-id"));
        assertThat(gateway.dataDir().resolve("state-" + gateway.port() + ".json"))
                .exists();
        gateway.launch();
    }

    @Test
    void aStreamThatOutlastsTheGraceEndsInAnError() throws Exception {
        serveA("", "shutdown_grace: 1s\n");
        a.plays(call -> call.startStream().send(delta("a")).hang());
        try (RawHttp client = connect().write(RawHttp.post(CHAT, HELLO_STREAMED))) {
            Message head = client.readHead();
            gateway.process().destroy();
            Message reply = client.readBody(head, true);
            assertThat(reply.body()).contains("\"code\":\"shutting_down\"");
            assertThat(reply.whole()).isFalse();
        }
        gateway.process().waitFor();
        gateway.launch();
    }
}
