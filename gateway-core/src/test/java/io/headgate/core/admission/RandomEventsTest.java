package io.headgate.core.admission;

import static io.headgate.core.admission.Bench.JOBS;
import static io.headgate.core.admission.Bench.MODEL;
import static io.headgate.core.admission.Bench.WEB;
import static io.headgate.core.admission.TestChannel.channel;
import static org.assertj.core.api.Assertions.assertThat;

import io.headgate.core.admission.Bench.Caller;
import io.headgate.core.budget.Seconds;
import io.headgate.core.call.CallSize;
import io.headgate.core.call.Outcome;
import io.headgate.core.call.Placement;
import io.headgate.core.call.Usage;
import io.headgate.core.config.ChannelConfig;
import io.headgate.core.config.ClassConfig;
import io.headgate.core.config.Limits;
import io.headgate.core.config.Policy;
import io.headgate.core.config.QueueConfig;
import io.headgate.core.config.RetryConfig;
import io.headgate.core.config.RouteConfig;
import io.headgate.core.provider.Api;
import io.headgate.core.provider.Failure;
import io.headgate.core.provider.Meter;
import io.headgate.core.provider.Reading;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Any order of events keeps the invariants, gives each call one decision at a time, and leaves nothing behind. */
class RandomEventsTest {
    private static final List<String> CHANNELS = List.of("a", "b", "c");

    private SplittableRandom random;
    private Bench bench;
    private final List<Caller> callers = new ArrayList<>();

    static IntStream seeds() {
        return IntStream.range(0, Integer.getInteger("seeds", 40));
    }

    @ParameterizedTest(name = "seed {0}")
    @MethodSource("seeds")
    @Timeout(60)
    void everythingDrains(int seed) {
        random = new SplittableRandom(seed);
        bench = new Bench(randomPolicy());
        for (int step = 0; step < 3000; step++) {
            step();
        }
        while (!bench.running.isEmpty() || !callers.stream().noneMatch(Caller::isWaiting)) {
            List.copyOf(bench.running).forEach(Caller::complete);
            bench.advance(20);
        }
        bench.assertIdle();
    }

    private void step() {
        int dice = random.nextInt(100);
        if (dice < 40) {
            submit();
        } else if (dice < 72 && !bench.running.isEmpty()) {
            end(any(bench.running));
        } else if (dice < 76 && !callers.isEmpty()) {
            Caller caller = any(callers);
            boolean waiting = caller.isWaiting();
            assertThat(caller.cancel()).isEqualTo(waiting);
            callers.removeIf(each -> each == caller && waiting);
        } else if (dice == 76) {
            bench.reconfigure(randomPolicy());
        } else if (dice == 77) {
            bench.setDrained(any(bench.status().channels()).name(), random.nextInt(3) == 0);
        } else if (dice == 78) {
            new Bench(randomPolicy())
                    .scheduler.restore(bench.scheduler.learned(bench.now), random.nextLong(1L << 40), 0);
        } else {
            bench.advance(random.nextExponential() * any(List.of(0.01, 0.2, 3.0)));
        }
    }

    private void submit() {
        Placement placement = any(List.of(
                Placement.ANYWHERE,
                Placement.ANYWHERE,
                new Placement.Near(random.nextLong()),
                new Placement.OnAccount(any(CHANNELS)),
                new Placement.OnChannel(any(CHANNELS))));
        callers.add(bench.from(any(List.of(WEB, JOBS)))
                .api(any(List.of(Api.CHAT, Api.CHAT, Api.EMBEDDINGS, Api.IMAGES, Api.RESPONSES_UTILITY)))
                .model(any(List.of(MODEL, MODEL, "mini", "*", "")))
                .prompt(any(List.of(0L, 10L, 500L, 5000L, 100_000L)))
                .cap(any(List.of(CallSize.NO_CAP, 0L, 1000L, Long.MAX_VALUE)))
                .maxWait(any(List.of(0.0, 1.0, 600.0, 600.0)))
                .placed(placement)
                .submit());
    }

    private void end(Caller caller) {
        int dice = random.nextInt(20);
        Failure failure = new Failure(
                any(List.of(Failure.Kind.values())),
                any(List.of(Reading.UNKNOWN, 0L, Seconds.toNanos(2))),
                random.nextBoolean() ? null : any(List.of(Meter.values())));
        Usage usage = Usage.reported(random.nextInt(5000), random.nextInt(500));
        if (random.nextBoolean()) {
            caller.headers(
                    any(List.of(200, 200, 200, 429, 500)), randomReading(Meter.TOKENS), randomReading(Meter.REQUESTS));
        }
        caller.finish(
                switch (dice) {
                    case 0, 1, 2 -> new Outcome.Failed(failure);
                    case 3 -> new Outcome.Broken(failure, usage);
                    case 4 -> new Outcome.Cancelled(usage);
                    case 5 -> new Outcome.Unused();
                    default -> new Outcome.Completed(usage);
                });
    }

    private Reading randomReading(Meter meter) {
        long limit = any(List.of(-1L, 0L, 1L, 600L, 60_000L, 60_000L, 60_000L, Long.MAX_VALUE));
        long remaining = any(List.of(-1L, 0L, random.nextLong(70_000), limit));
        long reset = any(List.of(-1L, 0L, random.nextLong(Seconds.toNanos(100))));
        return new Reading(meter.name(), meter, limit, remaining, reset, Reading.UNKNOWN, any(List.of(0L, 500L)), 0);
    }

    private Policy randomPolicy() {
        List<ChannelConfig> channels = CHANNELS.stream()
                .skip(random.nextInt(2))
                .map(name -> channel(name)
                        .provider(any(List.of("openai", "openai", "openai", "groq")))
                        .account(any(List.of(name, "a")))
                        .priority(random.nextInt(2))
                        .rpm(any(List.of(0L, 60L)))
                        .tpm(any(List.of(0L, 20_000L)))
                        .concurrency(random.nextInt(4))
                        .build())
                .toList();
        ClassConfig batch = new ClassConfig("batch", Duration.ofSeconds(60), any(List.of(0.0, 0.3)));
        return new Policy(
                channels,
                random.nextBoolean() ? Map.of() : Map.of(MODEL, new RouteConfig("mini", Limits.UNSET)),
                any(List.of(
                        List.of(ClassConfig.INTERACTIVE, batch),
                        List.of(batch, ClassConfig.INTERACTIVE),
                        List.of(batch))),
                any(List.of(List.of(WEB, JOBS), List.of(WEB, JOBS), List.of(WEB))),
                any(List.of(QueueConfig.DEFAULT, new QueueConfig(5, 50_000))),
                RetryConfig.DEFAULT);
    }

    private <T> T any(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
