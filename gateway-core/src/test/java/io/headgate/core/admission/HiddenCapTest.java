package io.headgate.core.admission;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class HiddenCapTest {
    @Test
    void quickCallsRaiseTheLimitByOneSlotInATenthOfASecond() {
        HiddenCap cap = new HiddenCap();
        cap.restore(16, 0);
        long now = 0;
        for (; cap.limit() < 30; now += MILLISECONDS.toNanos(1)) {
            cap.tryMore(true, now);
        }

        for (long end = now + SECONDS.toNanos(1); now < end; now += MILLISECONDS.toNanos(1)) {
            cap.tryMore(true, now);
        }

        assertThat(cap.limit()).isEqualTo(40);
    }
}
