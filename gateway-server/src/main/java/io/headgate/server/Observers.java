package io.headgate.server;

import io.headgate.admin.GatewayControl;
import io.headgate.admin.Monitoring;
import io.headgate.admin.traffic.CallJson;
import io.headgate.core.call.AttemptRecord;
import io.headgate.core.call.CallRecord;
import io.headgate.core.config.GatewayConfig;
import io.headgate.server.observe.Tracing;
import io.headgate.server.observe.UsageLog;
import io.headgate.server.proxy.CallObserver;
import java.net.URI;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Hands each finished call to the metrics, the usage log and the tracer. Thread-safe. */
final class Observers implements CallObserver, AutoCloseable {
    private final GatewayControl gateway;
    private final Monitoring monitoring;
    private final UsageLog usageLog;
    private final @Nullable Tracing tracing;
    private final Consumer<AttemptRecord> onAttempt;

    Observers(GatewayControl gateway, GatewayConfig config, Consumer<AttemptRecord> onAttempt) {
        this.gateway = gateway;
        this.onAttempt = onAttempt;
        monitoring = new Monitoring(gateway);
        usageLog = UsageLog.open(config.storage(), config.proxy().listener().port());
        URI otlpEndpoint = config.otlpEndpoint();
        tracing = otlpEndpoint == null ? null : Tracing.start(otlpEndpoint);
    }

    Monitoring monitoring() {
        return monitoring;
    }

    UsageLog usageLog() {
        return usageLog;
    }

    @Override
    public void attemptEnded(AttemptRecord attempt) {
        monitoring.attemptEnded(attempt);
        onAttempt.accept(attempt);
    }

    @Override
    public void callEnded(CallRecord call) {
        // Encoded on the call's own thread, while the record is in its cache.
        byte[] line = CallJson.line(call, gateway.config().prices());
        monitoring.callEnded(call, line);
        usageLog.record(line);
        if (tracing != null) {
            tracing.record(call);
        }
    }

    @Override
    public void close() {
        monitoring.close();
        usageLog.close();
        if (tracing != null) {
            tracing.close();
        }
    }
}
