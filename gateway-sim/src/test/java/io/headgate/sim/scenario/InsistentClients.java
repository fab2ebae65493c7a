package io.headgate.sim.scenario;

import io.headgate.sim.engine.Front;
import io.headgate.sim.traffic.Reply;
import io.headgate.sim.traffic.SimCall;
import java.util.function.Consumer;

/** Makes the clients of a front retry every failure, whatever it tells them. */
record InsistentClients(Front front) implements Front {
    @Override
    public Runnable call(SimCall call, Consumer<Reply> reply) {
        return front.call(
                call,
                answer -> reply.accept(
                        answer instanceof Reply.Failed failed
                                ? new Reply.Failed(failed.reason(), true, failed.retryAfterNanos())
                                : answer));
    }

    @Override
    public void checkDrained() {
        front.checkDrained();
    }
}
