package io.headgate.server.proxy;

import io.headgate.server.admission.Admission;
import io.headgate.server.memory.IdempotentCalls;
import io.headgate.server.memory.StateOwners;
import io.headgate.server.request.MemoryBudget;
import io.headgate.server.upstream.ConnectionPools;
import java.util.concurrent.Executor;
import java.util.function.Supplier;

/**
 * What all calls share.
 *
 * @param replyMemory for the heap that replies take while they are held
 * @param inspectors threads for bodies that would hold an event loop too long
 */
public record ProxyServices(
        Supplier<Settings> settings,
        Admission admission,
        ConnectionPools pools,
        MemoryBudget bodyMemory,
        MemoryBudget replyMemory,
        StateOwners owners,
        IdempotentCalls idempotentCalls,
        Executor inspectors,
        CallObserver observer) {

    /** An event is copied a few times while it is read, so replies get only an eighth of the heap. */
    public ProxyServices(
            Supplier<Settings> settings,
            Admission admission,
            ConnectionPools pools,
            MemoryBudget bodyMemory,
            StateOwners owners,
            IdempotentCalls idempotentCalls,
            Executor inspectors,
            CallObserver observer) {
        this(
                settings,
                admission,
                pools,
                bodyMemory,
                new MemoryBudget(Runtime.getRuntime().maxMemory() / 8),
                owners,
                idempotentCalls,
                inspectors,
                observer);
    }
}
