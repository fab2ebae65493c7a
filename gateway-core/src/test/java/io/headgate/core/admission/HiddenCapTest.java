package io.headgate.core.admission;

import static io.headgate.core.admission.Bench.granted;
import static io.headgate.core.admission.TestChannel.channel;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.headgate.core.admission.Bench.Caller;
import io.headgate.core.budget.Seconds;
import io.headgate.core.provider.RetryHint;
import java.util.List;
import org.junit.jupiter.api.Test;

class HiddenCapTest {
    private final Bench bench = new Bench(channel("a").build()).warm();

    private void runCallsOf(double seconds) {
        for (int i = 0; i < 40; i++) {
            Caller call = bench.web().submit();
            bench.advance(seconds);
            call.complete();
        }
    }

    @Test
    void quickCallsRaiseTheLimitAtMostOnceInATenthOfASecond() {
        HiddenCap cap = new HiddenCap();
        cap.restore(16, 0);
        int steps = 0;
        long start = SECONDS.toNanos(60);
        for (long now = 0; now < start; now += SECONDS.toNanos(1)) {
            cap.tryMore(true, now);
        }

        for (long now = start; now < start + SECONDS.toNanos(3); now += MILLISECONDS.toNanos(1)) {
            int before = cap.limit();
            cap.tryMore(true, now);
            steps += cap.limit() > before ? 1 : 0;
        }

        assertThat(steps).isBetween(20, 30);
    }

    @Test
    void oneCallAtATimeGoesBeyondTheCountOfA429AndASecond429ThereMakesItTheLimit() {
        runCallsOf(3);
        List<Caller> calls = bench.web().submit(11);
        bench.advance(0.01);
        calls.get(10).throttle(1);
        List<Caller> backlog = bench.web().submit(20);

        bench.advance(1.001);
        assertThat(granted(backlog)).isZero();
        calls.get(10).throttle(1);
        bench.advance(5);

        assertThat(bench.channel("a").inFlight()).isEqualTo(10);
        assertThat(granted(backlog)).isZero();
    }

    @Test
    void aCapIsFoundThoughIts429sSayToRetryAtOnce() {
        // What Retry-After: 0 is read as. It is no round figure, but foretells no refill.
        double atOnce = Seconds.of(RetryHint.FLOOR_NANOS);
        runCallsOf(3);
        List<Caller> calls = bench.web().submit(11);
        bench.advance(0.01);
        calls.get(10).throttle(atOnce).await().throttle(atOnce);
        bench.web().submit(20);

        bench.advance(5);

        assertThat(bench.channel("a").inFlight()).isEqualTo(10);
    }

    @Test
    void quickCallsKeepToTheCountOfTheFirst429ThatPauses() {
        runCallsOf(0.2);
        List<Caller> calls = bench.web().submit(11);
        bench.advance(0.01);
        calls.get(10).throttle(1);
        bench.web().submit(20);

        bench.advance(2);

        assertThat(bench.channel("a").inFlight()).isEqualTo(10);
    }

    @Test
    void aSlow429DoesNotMakeEachStepAsSlow() {
        runCallsOf(3);
        List<Caller> calls = bench.web().submit(11);
        bench.advance(30);
        calls.get(10).throttle(1);
        List<Caller> backlog = bench.web().submit(30);

        bench.advance(9);

        assertThat(granted(backlog)).isEqualTo(30);
    }

    @Test
    void two429sAnHourApartAreNoCap() {
        for (int hour = 0; hour < 2; hour++) {
            Caller other = bench.web().submit();
            bench.web().submit().throttle(1).await().complete();
            other.complete();
            bench.advance(3600);
        }
        List<Caller> calls = bench.web().submit(20);

        bench.advance(3);

        assertThat(granted(calls)).isEqualTo(20);
    }

    @Test
    void aCountThatIsPassedWithoutA429IsNoLimit() {
        runCallsOf(3);
        List<Caller> calls = bench.web().submit(11);
        bench.advance(0.01);
        calls.get(10).throttle(1);
        List<Caller> backlog = bench.web().submit(200);

        bench.advance(5);

        assertThat(granted(backlog)).isEqualTo(200);
    }
}
