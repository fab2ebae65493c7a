package io.headgate.admin;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.headgate.admin.api.AdminApi;
import io.headgate.admin.metrics.History;
import io.headgate.admin.metrics.Metrics;
import io.headgate.admin.traffic.Traffic;
import io.headgate.core.call.AttemptRecord;
import io.headgate.core.call.CallRecord;
import io.headgate.core.status.SchedulerStatus;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Takes in what happens on the data path and keeps it for operators. Safe from any thread. */
public final class Monitoring implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Monitoring.class);

    private final GatewayControl gateway;
    private final Metrics metrics = new Metrics();
    private final Traffic traffic = new Traffic();
    private final History history = new History(System.currentTimeMillis());
    private final ChannelTroubles troubles = new ChannelTroubles(LOG::warn, LOG::info);
    private final ScheduledExecutorService sampler =
            Executors.newSingleThreadScheduledExecutor(new DefaultThreadFactory("headgate-history", true));

    /** Does not call {@code gateway} yet, so the gateway may pass itself while it is being built. */
    public Monitoring(GatewayControl gateway) {
        this.gateway = gateway;
        long intervalMillis = History.INTERVAL.toMillis();
        sampler.scheduleWithFixedDelay(this::sample, intervalMillis, intervalMillis, MILLISECONDS);
    }

    public void attemptEnded(AttemptRecord attempt) {
        metrics.add(attempt);
    }

    /** {@code line} is the call as the usage log has it. */
    public void callEnded(CallRecord call, byte[] line) {
        metrics.add(call);
        traffic.add(call, line, gateway.config());
    }

    AdminApi api(ScheduledExecutorService timer, Executor blocking) {
        return new AdminApi(gateway, metrics, traffic, history, timer, blocking);
    }

    void sample() {
        try {
            SchedulerStatus status = gateway.status();
            history.add(System.currentTimeMillis(), status, metrics);
            troubles.compare(status.channels());
        } catch (RuntimeException e) {
            // An exception that got out would end the sampling for good.
            LOG.warn("Could not sample the gateway's state", e);
        }
    }

    @Override
    public void close() {
        sampler.shutdownNow();
    }
}
