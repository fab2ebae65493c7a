package io.headgate.admin;

import io.headgate.core.config.GatewayConfig;
import io.headgate.core.status.FleetStatus;
import io.headgate.core.status.ReloadResult;
import io.headgate.core.status.SchedulerStatus;
import org.jspecify.annotations.Nullable;

/** The running gateway, as the admin port sees it. Safe from any thread. */
public interface GatewayControl {
    GatewayConfig config();

    SchedulerStatus status();

    RuntimeStatus runtime();

    /** Null without a cluster. */
    @Nullable
    FleetStatus fleet();

    /** False once shutdown has begun. */
    boolean ready();

    /** Stops or resumes new calls to a channel. Returns false when there is none of that name. */
    boolean setDrained(String channel, boolean drained);

    /** Reads the config file, so it may block. */
    ReloadResult reload();
}
