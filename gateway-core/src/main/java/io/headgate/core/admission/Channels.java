package io.headgate.core.admission;

import static java.util.Objects.requireNonNull;

import io.headgate.core.budget.LearnedState;
import io.headgate.core.budget.Pool;
import io.headgate.core.config.ChannelConfig;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The channels and their accounts, kept by name across reloads and restarts. The scheduler's lock owns it. */
final class Channels {
    private Map<String, ProviderChannel> channels = new LinkedHashMap<>();
    private Map<String, Account> accounts = new LinkedHashMap<>();

    void configure(List<ChannelConfig> configs, long now) {
        Map<String, Account> newAccounts = new LinkedHashMap<>();
        configs.stream()
                .collect(Collectors.groupingBy(ChannelConfig::account, LinkedHashMap::new, Collectors.toList()))
                .forEach((name, members) -> newAccounts.put(name, account(name, members, now)));
        accounts = newAccounts;

        Map<String, ProviderChannel> newChannels = new LinkedHashMap<>();
        for (ChannelConfig config : configs) {
            Account account = requireNonNull(accounts.get(config.account()));
            ProviderChannel channel = channels.remove(config.name());
            if (channel == null) {
                channel = new ProviderChannel(config, account);
            } else {
                channel.configure(config, account, now);
            }
            newChannels.put(config.name(), channel);
        }
        channels.values().forEach(channel -> channel.removed = true);
        newChannels.putAll(channels);
        channels = newChannels;
        forgetRemoved();
    }

    private Account account(String name, List<ChannelConfig> members, long now) {
        Account account = accounts.get(name);
        if (account == null
                || !account.isAtAnyOf(members.stream().map(Account::origin).toList())) {
            account = new Account(name, members.getFirst().profile().charge());
        }
        account.configure(members, now);
        return account;
    }

    /** Drops the removed channels whose last call has ended. */
    void forgetRemoved() {
        channels.values().removeIf(channel -> channel.removed && channel.slots.inFlight() == 0);
    }

    /** In the policy's order, then those that were removed and still drain. */
    Collection<ProviderChannel> all() {
        return channels.values();
    }

    Collection<Account> accounts() {
        return accounts.values();
    }

    @Nullable
    ProviderChannel named(String name) {
        return channels.get(name);
    }

    LearnedState learned(long now) {
        return new LearnedState(
                accounts.values().stream().map(account -> learned(account, now)).toList());
    }

    private LearnedState.Account learned(Account account, long now) {
        Map<String, Integer> concurrency = new HashMap<>();
        for (ProviderChannel channel : channels.values()) {
            if (channel.account == account && channel.slots.learned.limit() != ChannelSlots.NO_LIMIT) {
                concurrency.put(channel.config.name(), channel.slots.learned.limit());
            }
        }
        List<LearnedState.Pool> pools = account.pools().stream()
                .filter(pool -> !pool.budgets().isEmpty() || pool.pausedUntilNanos() > now)
                .map(pool -> pool.saved(now))
                .toList();
        return new LearnedState.Account(account.name(), account.origins(), concurrency, pools);
    }

    void restore(LearnedState state, long elapsedNanos, long now) {
        for (LearnedState.Account saved : state.accounts()) {
            Account account = accounts.get(saved.name());
            if (account != null && account.isAtAnyOf(saved.origins())) {
                restore(account, saved, elapsedNanos, now);
            }
        }
    }

    private void restore(Account account, LearnedState.Account saved, long elapsedNanos, long now) {
        for (LearnedState.Pool pool : saved.pools()) {
            SharedPool shared = pool.name().equals(Pool.CONFIGURED) ? account.configured() : account.pool(pool.name());
            if (shared != null) {
                shared.pool.restore(pool, elapsedNanos, now);
                if (shared.pool.isReported()) {
                    shared.slowStart.end();
                }
            }
        }
        saved.concurrency().forEach((name, limit) -> {
            ProviderChannel channel = channels.get(name);
            if (channel != null && saved.origins().contains(Account.origin(channel.config))) {
                channel.slots.learned.restore(limit, now);
            }
        });
    }
}
