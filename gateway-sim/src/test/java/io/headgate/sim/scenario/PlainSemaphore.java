package io.headgate.sim.scenario;

import io.headgate.core.call.Usage;
import io.headgate.core.config.ChannelConfig;
import io.headgate.core.config.Policy;
import io.headgate.sim.engine.Exchange;
import io.headgate.sim.engine.Front;
import io.headgate.sim.engine.World;
import io.headgate.sim.provider.Answer;
import io.headgate.sim.traffic.Reply;
import io.headgate.sim.traffic.SdkRetries;
import io.headgate.sim.traffic.SimCall;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.function.Consumer;

/** The control: a cap on calls in flight, first come first served, with the channels taken in turn. */
final class PlainSemaphore implements Front {
    private final World world;
    private final List<ChannelConfig> channels;
    private final Queue<Runnable> waiting = new ArrayDeque<>();
    private int permits;
    private int turn;

    PlainSemaphore(World world, Policy policy, int permits) {
        this.world = world;
        this.channels = policy.channels();
        this.permits = permits;
    }

    @Override
    public Runnable call(SimCall call, Consumer<Reply> reply) {
        waiting.add(() -> send(call, reply));
        dispatch();
        return () -> {
            throw new UnsupportedOperationException("the control's callers are patient");
        };
    }

    private void dispatch() {
        while (permits > 0 && !waiting.isEmpty()) {
            permits--;
            waiting.remove().run();
        }
    }

    private void send(SimCall call, Consumer<Reply> reply) {
        String channel = channels.get(turn++ % channels.size()).name();
        world.send(world.provider(channel), call, new Exchange.Listener() {
            @Override
            public void headers(Map<String, String> headers) {}

            @Override
            public void completed(Usage usage, long serviceNanos) {
                end(new Reply.Served(serviceNanos, false));
            }

            @Override
            public void rejected(Answer.Rejected rejection) {
                end(SdkRetries.read(rejection.status(), rejection.headers()::get));
            }

            @Override
            public void unreachable() {
                end(new Reply.Failed("unreachable", true, Reply.NO_HINT));
            }

            private void end(Reply answer) {
                permits++;
                dispatch();
                reply.accept(answer);
            }
        });
    }
}
