package io.headgate.server.config;

import io.headgate.core.config.GatewayConfig;
import io.headgate.core.status.ReloadResult;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Applies the config again when it, or a file that it names, changes. Its own lock guards its state.
 *
 * <p>It polls the files' attributes. That sees writes in place, renames and swaps of a link anywhere along the path
 * alike, and works on network and container mounts that send no change events.
 */
public final class ConfigReloader implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(ConfigReloader.class);
    private static final Duration POLL_INTERVAL = Duration.ofMillis(250);

    /** Files must look the same on this many further polls, so that a save in progress is not read. */
    static final int QUIET_POLLS = 2;

    /** A file that is only the top of the running one is more likely a stalled write than an edit. */
    static final int QUIET_POLLS_IF_SHORTENED = 10;

    private final ConfigSource source;
    private final Consumer<GatewayConfig> apply;
    private final ScheduledExecutorService poller =
            Executors.newSingleThreadScheduledExecutor(new DefaultThreadFactory("headgate-config", true));

    private GatewayConfig running;
    private String runningDocument;
    private Map<Path, InputFiles.Stamp> lastPolled = Map.of();
    private int quietPolls;
    private volatile boolean current = true;

    /**
     * Starts from a config that is already in force.
     *
     * @param initial what {@code source} loaded last
     * @param apply puts a config in force, or throws to refuse it with the exception's message
     */
    public ConfigReloader(ConfigSource source, GatewayConfig initial, Consumer<GatewayConfig> apply) {
        this.source = source;
        this.apply = apply;
        this.running = initial;
        this.runningDocument = source.lastInputs().document();
    }

    public void start() {
        schedulePoll(0);
    }

    /** Reads the config now. It blocks on the disk, so it is not for an event loop. */
    public synchronized ReloadResult reload() {
        ReloadResult result = attempt();
        current = result.applied();
        if (!result.applied()) {
            result.problems().forEach(problem -> LOG.warn("Config refused, nothing changed: {}", problem));
        } else if (result.needsRestart().isEmpty()) {
            LOG.info("Config reloaded");
        } else {
            LOG.warn("Config reloaded; these keep their running values until a restart: {}", result.needsRestart());
        }
        return result;
    }

    /** False from a refused reload until the next one that is applied. */
    public boolean current() {
        return current;
    }

    @Override
    public void close() {
        poller.shutdownNow();
    }

    private ReloadResult attempt() {
        try {
            GatewayConfig loaded = source.load();
            String document = source.lastInputs().document();
            ConfigChange change = new ConfigChange(running, loaded);
            List<String> dangers = change.dangers(String.valueOf(source.file()), runningDocument, document);
            if (!dangers.isEmpty()) {
                return new ReloadResult(dangers, List.of());
            }
            GatewayConfig next = change.applicable();
            apply.accept(next);
            running = next;
            runningDocument = document;
            return new ReloadResult(List.of(), change.needsRestart());
        } catch (ConfigException broken) {
            return new ReloadResult(broken.problems(), List.of());
        } catch (RuntimeException refused) {
            return new ReloadResult(List.of(Objects.requireNonNullElse(refused.getMessage(), "" + refused)), List.of());
        }
    }

    /** Looks at the files once, and returns whether they have changed and since been still. */
    synchronized boolean changeHasSettled() {
        InputFiles inputs = source.lastInputs();
        Map<Path, InputFiles.Stamp> now = inputs.stampsNow();
        quietPolls = now.equals(lastPolled) ? Math.min(quietPolls + 1, QUIET_POLLS_IF_SHORTENED) : 0;
        lastPolled = now;
        if (quietPolls < QUIET_POLLS || now.equals(inputs.stampsWhenRead())) {
            return false;
        }
        return quietPolls == QUIET_POLLS_IF_SHORTENED || !isShortened();
    }

    private boolean isShortened() {
        try {
            String document = new InputFiles().read(Objects.requireNonNull(source.file()));
            return document.length() < runningDocument.length() && runningDocument.startsWith(document);
        } catch (IOException unreadable) {
            // The reload will say why.
            return false;
        }
    }

    private void poll() {
        long startNanos = System.nanoTime();
        boolean settled = changeHasSettled();
        long tookNanos = System.nanoTime() - startNanos;
        try {
            if (settled) {
                reload();
            }
        } finally {
            schedulePoll(tookNanos);
        }
    }

    private void schedulePoll(long lastPollNanos) {
        // Thousands of key files stretch the interval, up to a point, rather than keep a core busy.
        long stretchedNanos = Math.min(20 * lastPollNanos, TimeUnit.SECONDS.toNanos(2));
        try {
            poller.schedule(this::poll, Math.max(POLL_INTERVAL.toNanos(), stretchedNanos), TimeUnit.NANOSECONDS);
        } catch (RejectedExecutionException closed) {
            LOG.debug("Stopped watching the config");
        }
    }
}
