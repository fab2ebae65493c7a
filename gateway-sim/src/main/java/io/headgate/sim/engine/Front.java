package io.headgate.sim.engine;

import io.headgate.sim.traffic.Reply;
import io.headgate.sim.traffic.SimCall;
import java.util.function.Consumer;

/** What simulated clients call. */
public interface Front {
    /**
     * Starts one try. {@code reply} gets exactly one answer, unless the client hangs up first.
     *
     * @return hangs up
     */
    Runnable call(SimCall call, Consumer<Reply> reply);

    /** Runs once every client is done. Throws {@link IllegalStateException} if anything is still held. */
    default void checkDrained() {}
}
