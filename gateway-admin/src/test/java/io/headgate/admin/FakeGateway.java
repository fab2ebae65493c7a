package io.headgate.admin;

import io.headgate.core.config.AdminConfig;
import io.headgate.core.config.ChannelConfig;
import io.headgate.core.config.ClusterConfig;
import io.headgate.core.config.Endpoint;
import io.headgate.core.config.GatewayConfig;
import io.headgate.core.config.Limits;
import io.headgate.core.config.ListenerConfig;
import io.headgate.core.config.Policy;
import io.headgate.core.config.Price;
import io.headgate.core.config.ProxyConfig;
import io.headgate.core.config.Secret;
import io.headgate.core.config.StorageConfig;
import io.headgate.core.provider.Meter;
import io.headgate.core.provider.Profiles;
import io.headgate.core.status.BudgetStatus;
import io.headgate.core.status.ChannelStatus;
import io.headgate.core.status.FleetStatus;
import io.headgate.core.status.ReloadResult;
import io.headgate.core.status.SchedulerStatus;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.Supplier;

/** A gateway whose state a test sets by hand. */
final class FakeGateway implements GatewayControl {
    static final URI BASE_URL = URI.create("http://127.0.0.1:9/v1");

    final Map<String, ChannelStatus.State> states =
            new ConcurrentSkipListMap<>(Map.of("main", ChannelStatus.State.ACTIVE));
    volatile Policy policy = Policy.of(
            List.of(ChannelConfig.of("main", Profiles.OPENAI, Endpoint.of(BASE_URL, null), Limits.NONE)), List.of());
    volatile Map<String, Price> prices = Map.of();
    volatile Secret token;
    volatile ClusterConfig cluster;
    volatile FleetStatus fleet;
    volatile String binding;
    volatile boolean chargesOutputCap;
    volatile boolean ready = true;
    volatile int inFlight;
    volatile Supplier<ReloadResult> reload = () -> new ReloadResult(List.of(), List.of());

    @Override
    public GatewayConfig config() {
        return new GatewayConfig(
                ProxyConfig.DEFAULT,
                new AdminConfig(ListenerConfig.ADMIN_DEFAULT, token),
                policy,
                prices,
                StorageConfig.in("/data"),
                cluster,
                null);
    }

    @Override
    public SchedulerStatus status() {
        return new SchedulerStatus(
                states.keySet().stream().map(this::channel).toList(),
                List.of(
                        new SchedulerStatus.QueueStatus("interactive", 0, 0, 0),
                        new SchedulerStatus.QueueStatus("batch", 7, 700, 1_500_000_000)),
                List.of(new SchedulerStatus.ClientStatus("web", 7, 2)),
                9.5);
    }

    private ChannelStatus channel(String name) {
        ChannelStatus.State state = states.get(name);
        if (state == ChannelStatus.State.DRAINING && inFlight == 0) {
            state = ChannelStatus.State.DRAINED;
        }
        return new ChannelStatus(
                name,
                "openai",
                name,
                state,
                "",
                inFlight,
                inFlight,
                100L * inFlight,
                -1,
                binding,
                List.of(budget("requests", Meter.REQUESTS, 500, 499), budget("tokens", Meter.TOKENS, 30_000, 1_200)));
    }

    private BudgetStatus budget(String name, Meter meter, long limit, long remaining) {
        return new BudgetStatus(
                "gpt-5",
                name,
                meter,
                BudgetStatus.Source.HEADERS,
                limit,
                remaining,
                60_000_000_000L,
                0,
                chargesOutputCap,
                0);
    }

    @Override
    public RuntimeStatus runtime() {
        return new RuntimeStatus(3, 2, 700, 1 << 20, 0, 1 << 20, 0, 4, 0, 0, 0, 0, true);
    }

    @Override
    public FleetStatus fleet() {
        return fleet;
    }

    @Override
    public boolean ready() {
        return ready;
    }

    @Override
    public boolean setDrained(String channel, boolean drained) {
        return states.replace(channel, drained ? ChannelStatus.State.DRAINING : ChannelStatus.State.ACTIVE) != null;
    }

    @Override
    public ReloadResult reload() {
        return reload.get();
    }
}
