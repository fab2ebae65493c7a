package io.headgate.server.proxy;

import io.headgate.server.admission.LockedScheduler;
import io.headgate.server.memory.IdempotentCalls;
import io.headgate.server.memory.StateOwners;
import io.headgate.server.request.MemoryBudget;
import io.headgate.server.upstream.ConnectionPools;
import java.util.concurrent.Executor;
import java.util.function.Supplier;

/**
 * What all calls share.
 *
 * @param replyMemory for what replies take while they are held or inflated
 * @param inspectors threads for bodies that would hold an event loop too long
 */
public record ProxyServices(
        Supplier<Settings> settings,
        LockedScheduler admission,
        ConnectionPools pools,
        MemoryBudget bodyMemory,
        MemoryBudget replyMemory,
        StateOwners owners,
        IdempotentCalls idempotentCalls,
        Executor inspectors,
        CallObserver observer) {}
