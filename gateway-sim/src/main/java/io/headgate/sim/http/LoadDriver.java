package io.headgate.sim.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.headgate.core.provider.Dialect;
import io.headgate.sim.provider.Latency;
import io.headgate.sim.traffic.CallResult;
import io.headgate.sim.traffic.Reply;
import io.headgate.sim.traffic.Results;
import io.headgate.sim.traffic.SdkRetries;
import io.headgate.sim.traffic.SimCall;
import io.netty.buffer.Unpooled;
import io.netty.channel.EventLoop;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.nio.NioIoHandler;
import io.netty.handler.codec.http.DefaultFullHttpRequest;
import io.netty.handler.codec.http.FullHttpRequest;
import io.netty.handler.codec.http.FullHttpResponse;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaderValues;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.util.concurrent.DefaultThreadFactory;
import io.netty.util.concurrent.Future;
import java.net.URI;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Semaphore;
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

    private final EventLoopGroup group = new MultiThreadIoEventLoopGroup(
            1, new DefaultThreadFactory("load-driver", true), NioIoHandler.newFactory());
    private final EventLoop thread = group.next();
    private final Connections connections = new Connections(thread);
    private final RandomGenerator random = new SplittableRandom(1);
    private final Set<OpenCall> open = new LinkedHashSet<>();
    private final Function<SimCall, Destination> destinations;
    private final Latency latency;
    private final Consumer<CallResult> results;
    private final long startNanos = System.nanoTime();
    private boolean closed;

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
            boolean _ = ended.tryAcquire(calls.size(), limit.toNanos(), NANOSECONDS);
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
        thread.submit(() -> {
                    closed = true;
                    List.copyOf(open).forEach(call -> call.hangUp("unfinished"));
                })
                .syncUninterruptibly();
        group.shutdownGracefully(0, 1, SECONDS).syncUninterruptibly();
    }

    private Reply read(SimCall call, FullHttpResponse response) {
        if (response.status().code() != 200) {
            return SdkRetries.read(response.status().code(), response.headers()::get);
        }
        if (call.work().streamed()
                && TERMINAL_EVENTS.stream().noneMatch(response.content().toString(UTF_8)::contains)) {
            return Reply.Failed.finalAnswer("stream_cut");
        }
        return new Reply.Served(
                latency.nanosFor(call.work().outputTokens()), response.headers().contains("x-headgate-degraded-from"));
    }

    private static FullHttpRequest request(SimCall call, Destination destination) {
        URI baseUrl = destination.baseUrl();
        FullHttpRequest request = new DefaultFullHttpRequest(
                HttpVersion.HTTP_1_1,
                HttpMethod.POST,
                baseUrl.getRawPath() + ProviderHandler.PATHS.get(call.api()),
                Unpooled.wrappedBuffer(Prompts.write(call).getBytes(UTF_8)));
        request.headers()
                .set(HttpHeaderNames.HOST, baseUrl.getAuthority())
                .set(HttpHeaderNames.CONTENT_TYPE, HttpHeaderValues.APPLICATION_JSON)
                .set(HttpHeaderNames.CONTENT_LENGTH, request.content().readableBytes());
        if (call.api().dialect() == Dialect.ANTHROPIC) {
            request.headers().set("anthropic-version", "2023-06-01");
        }
        destination.headers().forEach(request.headers()::set);
        return request;
    }

    private final class OpenCall {
        private final SimCall call;
        private int tries;
        private @Nullable Future<?> pending;

        OpenCall(SimCall call) {
            this.call = call;
        }

        void arrive() {
            if (closed) {
                return;
            }
            open.add(this);
            if (open.size() > MAX_OPEN_CALLS) {
                hangUp("too_many_open_calls");
            } else {
                send();
            }
        }

        void hangUp(String reason) {
            end(Reply.Failed.finalAnswer(reason));
            if (pending != null) {
                pending.cancel(false);
            }
        }

        private void send() {
            tries++;
            Destination destination = destinations.apply(call);
            Future<Reply> exchange = connections.send(
                    destination.baseUrl(), request(call, destination), response -> read(call, response));
            pending = exchange;
            exchange.addListener(done -> replied(
                    exchange.isSuccess() ? exchange.getNow() : new Reply.Failed("connection", true, Reply.NO_HINT)));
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
