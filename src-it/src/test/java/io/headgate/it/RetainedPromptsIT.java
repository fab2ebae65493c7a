package io.headgate.it;

import static io.headgate.it.GatewayProcess.until;
import static io.headgate.it.ScriptedProvider.delta;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

/** Each ending gets more prompt than the heap or direct memory holds, so a gateway that kept it would run out. */
class RetainedPromptsIT extends ScriptedScenario {
    private static final int MEMORY_MEGABYTES = 64;
    private static final int CALLS = 40;
    private static final String TWO_MEGABYTES = HELLO_STREAMED.replace("hi", "word".repeat(1 << 19));

    @Override
    String[] jvmOptions() {
        return new String[] {
            "-Xmx" + MEMORY_MEGABYTES + "m",
            "-XX:MaxDirectMemorySize=" + MEMORY_MEGABYTES + "m",
            "-XX:+ExitOnOutOfMemoryError"
        };
    }

    @Test
    void failedCutAndAbandonedCallsKeepNoPrompt() throws Exception {
        serveA("", "retries: {max_attempts: 1}\n");
        a.stopRecording();
        for (int call = 0; call < CALLS; call++) {
            a.plays(failing -> failing.json(500, "{}"));
            assertThat(call(CHAT, TWO_MEGABYTES).status()).isEqualTo(500);

            a.plays(cut -> cut.startStream().send(delta("a")).wire.close());
            assertThat(call(CHAT, TWO_MEGABYTES).body()).startsWith(delta("a") + "data: {\"error\":");

            a.plays(hanging -> hanging.startStream().send(delta("a")).hang());
            try (RawHttp client = connect().write(RawHttp.post(CHAT, TWO_MEGABYTES))) {
                assertThat(client.readHead().status()).isEqualTo(200);
            }
            until(() -> a.running() == 0);

            // A success keeps the failures from adding up to an outage.
            a.plays(working -> working.startStream().send(delta("a") + DONE).endStream());
            assertThat(call(CHAT, TWO_MEGABYTES).body()).endsWith(DONE);
        }
    }
}
