package io.headgate.server;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.headgate.admin.AdminServer;
import io.headgate.admin.GatewayControl;
import io.headgate.admin.RuntimeStatus;
import io.headgate.core.admission.Scheduler;
import io.headgate.core.config.GatewayConfig;
import io.headgate.core.status.FleetStatus;
import io.headgate.core.status.ReloadResult;
import io.headgate.core.status.SchedulerStatus;
import io.headgate.server.admission.LockedScheduler;
import io.headgate.server.cluster.Cluster;
import io.headgate.server.config.ConfigException;
import io.headgate.server.config.ConfigReloader;
import io.headgate.server.config.ConfigSource;
import io.headgate.server.memory.IdempotentCalls;
import io.headgate.server.observe.Logging;
import io.headgate.server.proxy.ProxyServer;
import io.headgate.server.proxy.ProxyServices;
import io.headgate.server.proxy.Settings;
import io.headgate.server.request.MemoryBudget;
import io.headgate.server.upstream.ConnectionPools;
import io.headgate.server.wire.Transport;
import io.netty.channel.EventLoopGroup;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A running gateway: its parts, wired together, and the order in which they start and stop. Thread-safe. */
public final class Gateway implements GatewayControl, AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Gateway.class);
    private static final int CORES = Runtime.getRuntime().availableProcessors();

    /** Queued calls get this part of the grace period to be admitted, so that they still have time to run. */
    private static final int QUEUE_PART_OF_GRACE = 4;

    /** An event is copied a few times while it is read. */
    private static final int REPLY_PART_OF_HEAP = 8;

    private static final Duration LAST_FLUSH = Duration.ofSeconds(1);

    private final Map<String, String> env;
    private final EventLoopGroup loops = Transport.loops(CORES);

    /** Its queue needs no bound of its own: each task holds a body, and bodies are bounded. */
    private final ExecutorService inspectors =
            Executors.newFixedThreadPool(CORES, new DefaultThreadFactory("headgate-inspect", true));

    private final ConnectionPools pools = new ConnectionPools(loops);
    private final LockedScheduler admission;
    private final @Nullable Cluster cluster;
    private final MemoryBudget bodyMemory;
    private final MemoryBudget replyMemory =
            new MemoryBudget(Runtime.getRuntime().maxMemory() / REPLY_PART_OF_HEAP);
    private final SavedState savedState;
    private final Observers observers;
    private final ProxyServer proxy;
    private final AdminServer admin;
    private final @Nullable ConfigReloader reloader;
    private volatile Settings settings;

    private Gateway(GatewayConfig config, @Nullable ConfigSource source, Map<String, String> env) throws IOException {
        this.env = env;
        settings = new Settings(config, env);
        admission = new LockedScheduler(config.policy(), loops.next());
        bodyMemory = new MemoryBudget(settings.bodyMemoryBytes());
        cluster = config.cluster() == null
                ? null
                : new Cluster(config.cluster(), admission, env.getOrDefault("HOSTNAME", "replica"));
        savedState = new SavedState(config, admission, cluster == null ? null : cluster.owners());
        if (cluster != null) {
            savedState.awaitRestored();
            cluster.start();
        }
        observers = new Observers(this, config, savedState::attemptEnded);
        reloader = source == null || source.file() == null ? null : new ConfigReloader(source, config, this::apply);
        proxy = new ProxyServer(
                loops,
                new ProxyServices(
                        () -> settings,
                        admission,
                        pools,
                        bodyMemory,
                        replyMemory,
                        savedState.owners(),
                        new IdempotentCalls(System::nanoTime),
                        inspectors,
                        observers));
        savedState.awaitRestored();
        admin = AdminServer.start(config.admin().listener(), () -> settings.adminTls(), this, observers.monitoring());
        proxy.accept();
        if (reloader != null) {
            reloader.start();
        }
    }

    /** Starts with a fixed configuration. */
    public static Gateway start(GatewayConfig config) throws IOException {
        return new Gateway(config, null, System.getenv());
    }

    /** Starts from a config file, and follows its changes. */
    public static Gateway start(ConfigSource source, Map<String, String> env) throws IOException, ConfigException {
        return new Gateway(source.load(), source, env);
    }

    private void apply(GatewayConfig config) {
        Settings next = new Settings(config, env);
        admission.run((scheduler, now, out) -> {
            scheduler.reconfigure(config.policy(), now, out);
            settings = next;
        });
        bodyMemory.setLimit(next.bodyMemoryBytes());
    }

    public InetSocketAddress proxyAddress() {
        return proxy.address();
    }

    public InetSocketAddress adminAddress() {
        return admin.address();
    }

    public String usageLogLocation() {
        return observers.usageLog().location();
    }

    @Override
    public GatewayConfig config() {
        return settings.config();
    }

    @Override
    public SchedulerStatus status() {
        return admission.status();
    }

    @Override
    public RuntimeStatus runtime() {
        return new RuntimeStatus(
                proxy.connectionCount(),
                pools.openConnections(),
                bodyMemory.usedBytes(),
                bodyMemory.limitBytes(),
                replyMemory.usedBytes(),
                replyMemory.limitBytes(),
                admission.lockWaitNanos(),
                observers.usageLog().dropped(),
                Logging.dropped(),
                observers.usageLog().blockedNanos(),
                Logging.blockedNanos(),
                savedState.failures(),
                reloader == null || reloader.current());
    }

    @Override
    public @Nullable FleetStatus fleet() {
        return cluster == null ? null : cluster.status();
    }

    @Override
    public boolean ready() {
        return !proxy.isClosing();
    }

    @Override
    public boolean setDrained(String channel, boolean drained) {
        savedState.changed();
        return admission.call((scheduler, now, out) -> scheduler.setDrained(channel, drained, now, out));
    }

    @Override
    public ReloadResult reload() {
        return reloader != null
                ? reloader.reload()
                : new ReloadResult(
                        List.of("This gateway was not started from a config file; restart it to use one."), List.of());
    }

    /** Fails readiness, lets calls finish within the grace period, answers the rest, and saves what was learned. */
    @Override
    public void close() {
        Duration grace = config().proxy().shutdownGrace();
        Duration forQueue = grace.dividedBy(QUEUE_PART_OF_GRACE);
        proxy.refuseNewCalls();
        if (reloader != null) {
            reloader.close();
        }
        if (proxy.hasCallsRunning()) {
            LOG.info("Shutting down; running calls have {} s to finish", grace.toSeconds());
        }
        waitWhile(proxy::hasCallsRunning, forQueue);
        admission.run(Scheduler::refuseWaiting);
        waitWhile(proxy::hasCallsRunning, grace.minus(forQueue));
        proxy.close();
        waitWhile(() -> proxy.connectionCount() > 0, LAST_FLUSH);
        if (cluster != null) {
            cluster.close();
        }
        admin.close();
        inspectors.shutdown();
        pools.close();
        // The wait is bounded, so that the state is saved whatever a loop does.
        loops.shutdownGracefully(0, LAST_FLUSH.toMillis(), MILLISECONDS)
                .awaitUninterruptibly(2 * LAST_FLUSH.toMillis());
        savedState.close();
        observers.close();
    }

    private static void waitWhile(BooleanSupplier condition, Duration limit) {
        long start = System.nanoTime();
        while (condition.getAsBoolean() && System.nanoTime() - start < limit.toNanos()) {
            LockSupport.parkNanos(MILLISECONDS.toNanos(20));
        }
    }
}
