package io.headgate.sim.http;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.headgate.core.provider.Dialect;
import io.headgate.sim.provider.Latency;
import io.headgate.sim.traffic.CallResult;
import io.headgate.sim.traffic.Reply;
import io.headgate.sim.traffic.Results;
import io.headgate.sim.traffic.SdkRetries;
import io.headgate.sim.traffic.SimCall;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * Sends calls over HTTP at their arrival times, whatever became of earlier ones, and retries them as the OpenAI SDKs
 * do. Its one thread owns its state and reports each call's result exactly once.
 */
public final class LoadDriver implements AutoCloseable {
    private static final int MAX_OPEN_CALLS = 10_000;
    private static final List<String> TERMINAL_EVENTS = List.of("data: [DONE]", "response.completed", "message_stop");

    private final HttpClient http = HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .proxy(HttpClient.Builder.NO_PROXY)
            .build();
    private final ScheduledThreadPoolExecutor thread = new ScheduledThreadPoolExecutor(
            1, new DefaultThreadFactory("load-driver", true), new ThreadPoolExecutor.DiscardPolicy());
    private final RandomGenerator random = new SplittableRandom(1);
    private final Set<OpenCall> open = new LinkedHashSet<>();
    private final Function<SimCall, Destination> destinations;
    private final Latency latency;
    private final Consumer<CallResult> results;
    private final long startNanos = System.nanoTime();

    /**
     * The driver's clock starts now.
     *
     * @param destinations asked for each try
     * @param latency the providers', which is taken off a call's time to tell what the gateway added
     */
    public LoadDriver(Function<SimCall, Destination> destinations, Latency latency, Consumer<CallResult> results) {
        this.destinations = destinations;
        this.latency = latency;
        this.results = results;
    }

    /** Plays {@code calls} and waits for them. Those still open after {@code limit} are hung up as "unfinished". */
    public static Results run(
            List<SimCall> calls, Function<SimCall, Destination> destinations, Latency latency, Duration limit)
            throws InterruptedException {
        Queue<CallResult> results = new ConcurrentLinkedQueue<>();
        Semaphore ended = new Semaphore(0);
        try (LoadDriver driver = new LoadDriver(destinations, latency, result -> {
            results.add(result);
            ended.release();
        })) {
            driver.play(calls);
            boolean unused = ended.tryAcquire(calls.size(), limit.toNanos(), NANOSECONDS);
        }
        return new Results(List.copyOf(results));
    }

    /** Schedules calls by the driver's clock. */
    public void play(List<SimCall> calls) {
        calls.forEach(call -> thread.schedule(new OpenCall(call)::arrive, call.atNanos() - now(), NANOSECONDS));
    }

    public long now() {
        return System.nanoTime() - startNanos;
    }

    /** Hangs up on the open calls, and drops those that have not arrived yet. */
    @Override
    public void close() {
        Runnable stop = () -> {
            List.copyOf(open).forEach(call -> call.hangUp("unfinished"));
            thread.shutdownNow();
        };
        CompletableFuture.runAsync(stop, thread).join();
    }

    private Reply read(SimCall call, HttpResponse<String> response) {
        if (response.statusCode() != 200) {
            return SdkRetries.read(
                    response.statusCode(),
                    name -> response.headers().firstValue(name).orElse(null));
        }
        if (call.work().streamed() && TERMINAL_EVENTS.stream().noneMatch(response.body()::contains)) {
            return Reply.Failed.finalAnswer("stream_cut");
        }
        return new Reply.Served(
                latency.nanosFor(call.work().outputTokens()),
                response.headers().firstValue("x-headgate-degraded-from").isPresent());
    }

    private HttpRequest request(SimCall call) {
        Destination destination = destinations.apply(call);
        HttpRequest.Builder request = HttpRequest.newBuilder(
                        URI.create(destination.baseUrl() + ProviderHandler.PATHS.get(call.api())))
                .header("content-type", "application/json")
                .POST(HttpRequest.BodyPublishers.ofString(Prompts.write(call)));
        if (call.api().dialect() == Dialect.ANTHROPIC) {
            request.header("anthropic-version", "2023-06-01");
        }
        destination.headers().forEach(request::header);
        return request.build();
    }

    private final class OpenCall {
        private final SimCall call;
        private int tries;
        private @Nullable Future<?> pending;

        OpenCall(SimCall call) {
            this.call = call;
        }

        void arrive() {
            open.add(this);
            if (open.size() > MAX_OPEN_CALLS) {
                hangUp("too_many_open_calls");
            } else {
                send();
            }
        }

        void hangUp(String reason) {
            if (pending != null) {
                pending.cancel(true);
            }
            end(Reply.Failed.finalAnswer(reason));
        }

        private void send() {
            tries++;
            CompletableFuture<HttpResponse<String>> exchange =
                    http.sendAsync(request(call), HttpResponse.BodyHandlers.ofString());
            pending = exchange;
            exchange.handle((response, failure) -> failure == null
                            ? read(call, response)
                            : new Reply.Failed("connection", true, Reply.NO_HINT))
                    .thenAcceptAsync(this::replied, thread);
            if (call.patienceNanos() != SimCall.PATIENT) {
                Runnable giveUp = () -> {
                    if (!exchange.isDone()) {
                        hangUp("client_left");
                    }
                };
                thread.schedule(giveUp, call.patienceNanos(), NANOSECONDS);
            }
        }

        private void replied(Reply reply) {
            if (open.contains(this)) {
                SdkRetries.delayNanos(reply, tries, random)
                        .ifPresentOrElse(
                                delay -> pending = thread.schedule(this::send, delay, NANOSECONDS), () -> end(reply));
            }
        }

        private void end(Reply reply) {
            open.remove(this);
            results.accept(new CallResult(call, reply, tries, now()));
        }
    }
}
