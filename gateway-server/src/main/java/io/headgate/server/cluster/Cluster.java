package io.headgate.server.cluster;

import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.headgate.core.admission.FleetMember;
import io.headgate.core.config.ClusterConfig;
import io.headgate.core.fleet.Entry;
import io.headgate.core.fleet.Membership;
import io.headgate.core.fleet.Report;
import io.headgate.core.status.FleetStatus;
import io.headgate.server.admission.LockedScheduler;
import io.headgate.server.memory.SharedOwners;
import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tools.jackson.core.JacksonException;

/**
 * Runs this replica's rounds on a thread of its own, which is the only one that ever waits for Redis. Thread-safe; the
 * {@link FleetMember} is touched only under the scheduler's lock.
 */
public final class Cluster implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Cluster.class);
    private static final Duration PATIENCE = Duration.ofMillis(600);

    /** The first round also loads classes and perhaps shakes hands. */
    private static final Duration FIRST_PATIENCE = Duration.ofSeconds(3);

    private static final Duration CLOSE_PATIENCE = Duration.ofSeconds(2);

    private final ClusterConfig config;
    private final LockedScheduler admission;
    private final FleetMember member;
    private final String id;
    private final RedisOwners owners = new RedisOwners(this::workingLink);
    private final CompletableFuture<Boolean> firstRoundEnded = new CompletableFuture<>();
    private final CountDownLatch closing = new CountDownLatch(1);
    private final Thread rounds = new Thread(this::run, "headgate-cluster");
    private volatile Membership.State state = Membership.State.JOINING;
    private volatile @Nullable RedisLink link;

    /** Until a round on the new connection has succeeded. The thread of the rounds owns it. */
    private boolean reconnected;

    /** From now on the scheduler holds calls until the first round has ended, either way. */
    public Cluster(ClusterConfig config, LockedScheduler admission, String host) {
        this.config = config;
        this.admission = admission;
        id = host + "-" + HexFormat.of().toHexDigits(ThreadLocalRandom.current().nextInt());
        member = admission.call((scheduler, now, out) -> scheduler.join(id, config.replicas(), now));
        rounds.setDaemon(true);
    }

    /** Returns when the first round has ended, either way. Listen only then, so that no call waits for Redis. */
    public void start() {
        rounds.start();
        firstRoundEnded.join();
    }

    public SharedOwners owners() {
        return owners;
    }

    public FleetStatus status() {
        return admission.call((scheduler, now, out) -> member.status());
    }

    private @Nullable RedisLink workingLink() {
        return state == Membership.State.CUT_OFF ? null : link;
    }

    private void run() {
        try (RedisLink redis = new RedisLink(config)) {
            link = redis;
            ReportStore store = new ReportStore(redis);
            repeat(() -> round(redis, store));
            if (state == Membership.State.CONNECTED) {
                store.exchange(admission.call((scheduler, now, out) -> member.lastReport(now)), PATIENCE);
            }
        } catch (JacksonException | ExecutionException | TimeoutException | InterruptedException e) {
            LOG.debug("Could not give this replica's share back; it will expire", e);
        } catch (RuntimeException e) {
            // With no client at all, the calls still need their fallback share.
            repeat(() -> failed(e));
        } finally {
            firstRoundEnded.complete(true);
        }
    }

    private void repeat(Runnable round) {
        try {
            do {
                round.run();
                firstRoundEnded.complete(true);
            } while (!closing.await(admission.call((scheduler, now, out) -> member.restNanos()), NANOSECONDS));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private void round(RedisLink redis, ReportStore store) {
        Duration patience = state == Membership.State.JOINING ? FIRST_PATIENCE : PATIENCE;
        try {
            reconnected |= redis.connect(patience);
            Report report = admission.call((scheduler, now, out) -> member.report(now));
            received(store.exchange(report, patience));
        } catch (ExecutionException | TimeoutException | InterruptedException | RuntimeException e) {
            failed(e);
            // One late answer is no reason to give the connection up.
            if (state == Membership.State.CUT_OFF || !(e instanceof TimeoutException)) {
                redis.disconnect();
            }
        }
    }

    private void received(List<Entry> entries) {
        int replicas = admission.call((scheduler, now, out) -> {
            member.receive(entries, now, out);
            return member.size();
        });
        if (state != Membership.State.CONNECTED) {
            state = Membership.State.CONNECTED;
            LOG.info("Joined the cluster as {}; replicas now: {}", id, replicas);
        }
        if (reconnected) {
            reconnected = false;
            owners.publishRecentAgain();
        }
    }

    private void failed(Exception cause) {
        Membership.State before = state;
        int replicas = admission.call((scheduler, now, out) -> {
            member.exchangeFailed(now, out);
            state = member.state();
            return member.size();
        });
        if (state != before) {
            String share = replicas > 1 ? "keeping to 1/" + replicas + " of each limit" : "using whole limits";
            LOG.warn("Cannot use Redis ({}); {} until it is back", reason(cause), share);
        }
    }

    private static String reason(Throwable failure) {
        if (failure.getCause() != null) {
            return reason(failure.getCause());
        }
        return failure instanceof TimeoutException
                ? "no answer in time"
                : requireNonNullElse(failure.getMessage(), failure.toString())
                        .lines()
                        .findFirst()
                        .orElse("");
    }

    /** Gives this replica's share back. Call it once no more calls can be granted. */
    @Override
    public void close() {
        closing.countDown();
        try {
            rounds.join(CLOSE_PATIENCE.toMillis());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
