package io.headgate.core.admission;

import static org.assertj.core.api.Assertions.assertThat;

import io.headgate.core.budget.Seconds;
import io.headgate.core.call.CallSize;
import io.headgate.core.call.CallSpec;
import io.headgate.core.call.Outcome;
import io.headgate.core.call.Placement;
import io.headgate.core.call.Usage;
import io.headgate.core.config.ChannelConfig;
import io.headgate.core.config.ClientConfig;
import io.headgate.core.config.Policy;
import io.headgate.core.provider.Api;
import io.headgate.core.provider.Failure;
import io.headgate.core.provider.Meter;
import io.headgate.core.provider.Reading;
import io.headgate.core.status.BudgetStatus;
import io.headgate.core.status.ChannelStatus;
import io.headgate.core.status.SchedulerStatus;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** A scheduler on a fake clock. Every event checks the invariants. */
final class Bench {
    static final String MODEL = "model";
    static final ClientConfig WEB = ClientConfig.of("web", "interactive");
    static final ClientConfig JOBS = ClientConfig.of("jobs", "batch");

    /** A submitted call and its latest decision. */
    final class Caller {
        final Call call;
        Decision decision;
        long decidedNanos;

        private Caller(CallSpec spec) {
            call = new Call(spec, latest -> {
                assertThat(decision).as("a second decision").isNull();
                decision = latest;
                decidedNanos = now;
                if (latest instanceof Decision.Granted) {
                    running.add(this);
                }
            });
        }

        boolean isWaiting() {
            return decision == null;
        }

        boolean isGranted() {
            return decision instanceof Decision.Granted;
        }

        Decision.Granted grant() {
            assertThat(decision).isInstanceOf(Decision.Granted.class);
            return (Decision.Granted) decision;
        }

        Decision.Refused refusal() {
            assertThat(decision).isInstanceOf(Decision.Refused.class);
            return (Decision.Refused) decision;
        }

        String channel() {
            return grant().channel().name();
        }

        Caller headers(int status, Reading... readings) {
            Ticket ticket = grant().ticket();
            event(out -> scheduler.headers(ticket, status, List.of(readings), now, out));
            return this;
        }

        Caller finish(Outcome outcome) {
            Ticket ticket = grant().ticket();
            running.remove(this);
            decision = outcome instanceof Outcome.Failed ? null : decision;
            event(out -> scheduler.finish(ticket, outcome, now, out));
            return this;
        }

        Caller complete(Reading... readings) {
            return headers(200, readings)
                    .finish(new Outcome.Completed(
                            Usage.reported(call.spec().size().promptTokens(), 10)));
        }

        Caller fail(Failure.Kind kind) {
            return finish(new Outcome.Failed(Failure.of(kind)));
        }

        Caller throttle(double retryAfterSeconds) {
            Failure failure = new Failure(Failure.Kind.RATE_LIMITED, Seconds.toNanos(retryAfterSeconds), null);
            return headers(429).finish(new Outcome.Failed(failure));
        }

        boolean cancel() {
            boolean[] wasWaiting = new boolean[1];
            event(out -> wasWaiting[0] = scheduler.cancel(call, now, out));
            return wasWaiting[0];
        }

        /** Runs the clock until the call has a decision. */
        Caller await() {
            while (isWaiting()) {
                assertThat(scheduler.nextWakeNanos()).as("the next timer").isLessThan(Long.MAX_VALUE);
                advanceTo(scheduler.nextWakeNanos());
            }
            return this;
        }
    }

    /** A call being put together. */
    final class Request {
        private final ClientConfig client;
        private Api api = Api.CHAT;
        private String model = MODEL;
        private boolean streamed = true;
        private long prompt = 100;
        private long cap = CallSize.NO_CAP;
        private Placement placement = Placement.ANYWHERE;
        private long maxWaitNanos = Long.MAX_VALUE;

        private Request(ClientConfig client) {
            this.client = client;
        }

        Request api(Api kind) {
            api = kind;
            return this;
        }

        Request model(String name) {
            model = name;
            return this;
        }

        Request unstreamed() {
            streamed = false;
            return this;
        }

        Request prompt(long tokens) {
            prompt = tokens;
            return this;
        }

        Request cap(long tokens) {
            cap = tokens;
            return this;
        }

        Request placed(Placement where) {
            placement = where;
            return this;
        }

        Request maxWait(double seconds) {
            maxWaitNanos = Seconds.toNanos(seconds);
            return this;
        }

        Caller submit() {
            CallSize size = new CallSize(prompt, 0, cap, 4 * prompt);
            Caller caller = new Caller(new CallSpec(
                    client.name(), client.priorityClass(), api, model, streamed, size, placement, maxWaitNanos));
            event(out -> scheduler.submit(caller.call, now, out));
            return caller;
        }

        List<Caller> submit(int calls) {
            return Stream.generate(this::submit).limit(calls).toList();
        }
    }

    final Scheduler scheduler;

    /** The calls that hold a ticket, in the order of their grants. */
    final List<Caller> running = new ArrayList<>();

    long now;

    Bench(Policy policy) {
        scheduler = new Scheduler(policy, new SplittableRandom(1), now);
    }

    Bench(ChannelConfig... channels) {
        this(policy(channels));
    }

    static Policy policy(ChannelConfig... channels) {
        return Policy.of(List.of(channels), List.of(WEB, JOBS));
    }

    static Reading tokens(long perMinute, long remaining) {
        return reading("tokens", Meter.TOKENS, perMinute, remaining);
    }

    static Reading requests(long perMinute, long remaining) {
        return reading("requests", Meter.REQUESTS, perMinute, remaining);
    }

    static Reading reading(String budget, Meter meter, long perMinute, long remaining) {
        long untilFull = Seconds.toNanos(60.0 * (perMinute - remaining) / perMinute);
        return new Reading(budget, meter, perMinute, remaining, untilFull, Reading.UNKNOWN, 0, 0);
    }

    static long granted(List<Caller> callers) {
        return callers.stream().filter(Caller::isGranted).count();
    }

    Request web() {
        return from(WEB);
    }

    Request jobs() {
        return from(JOBS);
    }

    Request from(ClientConfig client) {
        return new Request(client);
    }

    /** Takes every channel past its cold start, with replies that carry {@code readings}. */
    Bench warm(Reading... readings) {
        return warm(MODEL, readings);
    }

    Bench warm(String model, Reading... readings) {
        for (int pass = 0; pass < (readings.length == 0 ? 2 : 1); pass++) {
            for (ChannelStatus channel : status().channels()) {
                for (ClientConfig client : readings.length == 0 ? List.of(JOBS, WEB) : List.of(WEB)) {
                    from(client)
                            .model(model)
                            .prompt(1)
                            .placed(new Placement.OnChannel(channel.name()))
                            .submit()
                            .await()
                            .complete(readings);
                }
            }
            advance(readings.length == 0 ? 200 : 0);
        }
        return this;
    }

    void advance(double seconds) {
        advanceTo(now + Seconds.toNanos(seconds));
    }

    private void advanceTo(long nanos) {
        while (scheduler.nextWakeNanos() <= nanos) {
            now = Math.max(now, scheduler.nextWakeNanos());
            event(out -> scheduler.tick(now, out));
        }
        now = Math.max(now, nanos);
    }

    void reconfigure(Policy policy) {
        event(out -> scheduler.reconfigure(policy, now, out));
    }

    void setDrained(String channel, boolean drained) {
        event(out ->
                assertThat(scheduler.setDrained(channel, drained, now, out)).isTrue());
    }

    void event(Consumer<List<Decision>> event) {
        List<Decision> out = new ArrayList<>();
        event.accept(out);
        scheduler.checkInvariants(now);
        out.forEach(decision -> decision.call().listener().accept(decision));
    }

    SchedulerStatus status() {
        return scheduler.status(now);
    }

    ChannelStatus channel(String name) {
        return status().channels().stream()
                .filter(channel -> channel.name().equals(name))
                .findFirst()
                .orElseThrow();
    }

    BudgetStatus budget(String channel, String budget) {
        return channel(channel).budgets().stream()
                .filter(each -> each.budget().equals(budget))
                .findFirst()
                .orElseThrow();
    }

    void assertIdle() {
        assertThat(status().channels()).allMatch(channel -> channel.inFlight() == 0);
        assertThat(status().channels())
                .allMatch(channel -> channel.reservedRequests() == 0 && channel.reservedTokens() == 0);
        assertThat(status().queues()).allMatch(queue -> queue.calls() == 0 && queue.bytes() == 0);
        assertThat(status().clients()).isEmpty();
        assertThat(scheduler.nextWakeNanos()).isEqualTo(Long.MAX_VALUE);
    }
}
