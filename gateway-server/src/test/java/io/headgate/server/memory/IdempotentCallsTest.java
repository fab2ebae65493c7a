package io.headgate.server.memory;

import static org.assertj.core.api.Assertions.assertThat;

import io.headgate.server.memory.IdempotentCalls.Answer;
import io.headgate.server.memory.IdempotentCalls.Claim;
import io.headgate.server.memory.IdempotentCalls.Recording;
import io.netty.handler.codec.http.EmptyHttpHeaders;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

class IdempotentCallsTest {
    private final AtomicLong clock = new AtomicLong();
    private final IdempotentCalls calls = new IdempotentCalls(clock::get);

    private Claim claim(String key) {
        return calls.claim("web", key, "digest", () -> {});
    }

    private void answer(String key, int bytes, boolean served) {
        Recording recording = (Recording) claim(key);
        recording.begin(200, EmptyHttpHeaders.INSTANCE, "a");
        recording.append(new byte[bytes]);
        recording.finish(served);
    }

    @Test
    void anAnswerIsKeptForItsClientUntilTheWindowEnds() {
        answer("k", 10, true);
        assertThat(claim("k")).isInstanceOf(Answer.class);
        assertThat(calls.claim("other", "k", "digest", () -> {})).isInstanceOf(Recording.class);
        clock.addAndGet(IdempotentCalls.WINDOW_NANOS);
        assertThat(claim("k")).isInstanceOf(Recording.class);
    }

    @Test
    void failedAndOversizedAnswersAreNotKept() {
        answer("failed", 10, false);
        answer("huge", IdempotentCalls.MAX_ANSWER_BYTES, true);
        assertThat(claim("failed")).isInstanceOf(Recording.class);
        assertThat(claim("huge")).isInstanceOf(Recording.class);
    }

    @Test
    void theOldestAnswersMakeRoom() {
        for (int i = 0; i < 40; i++) {
            answer("k" + i, 1 << 20, true);
        }
        assertThat(claim("k0")).isInstanceOf(Recording.class);
        assertThat(claim("k39")).isInstanceOf(Answer.class);
    }
}
