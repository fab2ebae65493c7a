package io.headgate.core.admission;

import io.headgate.core.budget.Pool;
import io.headgate.core.budget.Seconds;
import io.headgate.core.config.ChannelConfig;
import io.headgate.core.retry.Circuit;
import io.headgate.core.status.BudgetStatus;
import io.headgate.core.status.ChannelStatus;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One configured endpoint and key, with its slots and health. The scheduler's lock owns it. */
final class ProviderChannel {
    private static final long BINDING_MEMORY_NANOS = Seconds.toNanos(60);

    final ChannelSlots slots = new ChannelSlots();
    final Circuit circuit = new Circuit();
    final Claim claim = new Claim();

    ChannelConfig config;
    Account account;
    boolean drained;

    /** No longer in the policy; it is kept until its last call ends. */
    boolean removed;

    @Nullable
    FleetChannel fleet;

    private @Nullable String binding;
    private int bindingLead;
    private long bindingNanos;

    ProviderChannel(ChannelConfig config, Account account) {
        this.config = config;
        this.account = account;
        slots.configure(config.limits().concurrency());
    }

    void configure(ChannelConfig newConfig, Account newAccount, long now) {
        boolean moved = !Account.origin(newConfig).equals(Account.origin(config));
        if (moved) {
            slots.learned.restore(ChannelSlots.NO_LIMIT, now);
            if (fleet != null) {
                fleet.moved();
            }
        }
        if (moved || !newConfig.endpoint().equals(config.endpoint())) {
            circuit.reset(now);
        }
        config = newConfig;
        account = newAccount;
        removed = false;
        slots.configure(newConfig.limits().concurrency());
    }

    /** Resuming also ends a channel's parking. */
    void setDrained(boolean isDrained, long now) {
        drained = isDrained;
        if (!isDrained) {
            circuit.reset(now);
        }
    }

    /** A running majority vote on which limit holds calls back. */
    void heldBy(String limit, long now) {
        bindingNanos = now;
        bindingLead = limit.equals(binding) ? Math.min(bindingLead + 1, 16) : bindingLead - 1;
        if (bindingLead <= 0) {
            binding = limit;
            bindingLead = 1;
        }
    }

    ChannelStatus status(long now) {
        List<BudgetStatus> budgets = new ArrayList<>();
        account.pools().forEach(pool -> budgets.addAll(pool.status(now)));
        String detail =
                removed ? "removed from the configuration" : drained ? "drained by an operator" : circuit.detail();
        return new ChannelStatus(
                config.name(),
                config.profile().name(),
                account.name(),
                state(now),
                detail,
                slots.inFlight(),
                account.reserved(Pool::inFlight),
                account.reserved(Pool::reservedTokens),
                slots.limit() == ChannelSlots.NO_LIMIT ? -1 : slots.limit(),
                now - bindingNanos < BINDING_MEMORY_NANOS ? binding : null,
                List.copyOf(budgets));
    }

    private ChannelStatus.State state(long now) {
        if (drained || removed) {
            boolean busy = slots.inFlight() > 0 || (fleet != null && !removed && fleet.peersBusy());
            return busy ? ChannelStatus.State.DRAINING : ChannelStatus.State.DRAINED;
        }
        return switch (circuit.state(now)) {
            case CLOSED -> ChannelStatus.State.ACTIVE;
            case OPEN -> ChannelStatus.State.DOWN;
            case PARKED -> ChannelStatus.State.PARKED;
        };
    }
}
