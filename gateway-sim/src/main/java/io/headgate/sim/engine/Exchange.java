package io.headgate.sim.engine;

import io.headgate.core.call.Usage;
import io.headgate.sim.provider.Answer;
import io.headgate.sim.provider.SimProvider;
import io.headgate.sim.provider.Work;
import io.headgate.sim.traffic.SimCall;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One provider call on its way over the simulated network and back. */
public final class Exchange {
    /** The sender's side. After {@link #abandon} it hears nothing more. */
    public interface Listener {
        /** A 200's headers. A stream's come with its first token, any other's with its end. */
        void headers(Map<String, String> headers);

        void completed(Usage usage, long serviceNanos);

        void rejected(Answer.Rejected rejection);

        void unreachable();
    }

    private final World world;
    private final VirtualClock clock;
    private final SimProvider provider;
    private final SimCall call;
    private final Listener listener;
    private final long sentNanos;
    private final long outboundNanos;
    private final long inboundNanos;

    private Answer.@Nullable Accepted running;
    private boolean abandoned;

    Exchange(World world, SimProvider provider, SimCall call, Listener listener) {
        this.world = world;
        this.clock = world.clock();
        this.provider = provider;
        this.call = call;
        this.listener = listener;
        sentNanos = clock.now();
        outboundNanos = world.networkDelayNanos();
        inboundNanos = world.networkDelayNanos();
    }

    /** Closes the connection, and returns the sender's estimate of what the call used. */
    public Usage abandon() {
        abandoned = true;
        Work work = call.work();
        double done = Math.min(1, (double) (clock.now() - sentNanos) / serviceNanos());
        long produced = (long) (work.outputTokens() * done);
        clock.after(outboundNanos, () -> finish(produced));
        return Usage.estimated(work.promptTokens(), work.streamed() ? produced : 0);
    }

    void start() {
        clock.after(outboundNanos, this::arrive);
    }

    private void arrive() {
        Answer answer = provider.admit(call.work(), clock.now());
        world.record(new Report.Attempt(clock.now(), call, answer instanceof Answer.Accepted));
        switch (answer) {
            case Answer.Accepted accepted -> generate(accepted);
            case Answer.Rejected rejected -> deliver(() -> listener.rejected(rejected));
            case Answer.Unreachable _ -> deliver(listener::unreachable);
        }
    }

    private void generate(Answer.Accepted accepted) {
        running = accepted;
        Work work = call.work();
        if (work.streamed()) {
            clock.after(provider.latency().nanosFor(0), () -> sendHeaders(accepted));
        }
        clock.after(provider.latency().nanosFor(work.outputTokens()), () -> {
            finish(work.outputTokens());
            if (!work.streamed()) {
                sendHeaders(accepted);
            }
            deliver(() ->
                    listener.completed(Usage.reported(accepted.inputTokens(), work.outputTokens()), serviceNanos()));
        });
    }

    private void sendHeaders(Answer.Accepted accepted) {
        Map<String, String> headers = provider.headers(accepted, clock.now());
        deliver(() -> listener.headers(headers));
    }

    private void finish(long producedTokens) {
        if (running != null) {
            provider.finish(running, producedTokens, clock.now());
            running = null;
        }
    }

    private void deliver(Runnable message) {
        clock.after(inboundNanos, () -> {
            if (!abandoned) {
                message.run();
            }
        });
    }

    private long serviceNanos() {
        return outboundNanos + provider.latency().nanosFor(call.work().outputTokens()) + inboundNanos;
    }
}
