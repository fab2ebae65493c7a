package io.headgate.server.observe;

import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.headgate.admin.traffic.Labels;
import io.headgate.core.call.AttemptRecord;
import io.headgate.core.call.CallRecord;
import io.headgate.core.call.CallSize;
import io.headgate.core.provider.Api;
import io.opentelemetry.api.common.AttributeKey;
import io.opentelemetry.api.common.Attributes;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.SpanKind;
import io.opentelemetry.api.trace.StatusCode;
import io.opentelemetry.api.trace.Tracer;
import io.opentelemetry.api.trace.propagation.W3CTraceContextPropagator;
import io.opentelemetry.context.Context;
import io.opentelemetry.context.propagation.TextMapGetter;
import io.opentelemetry.exporter.otlp.http.trace.OtlpHttpSpanExporter;
import io.opentelemetry.sdk.resources.Resource;
import io.opentelemetry.sdk.trace.SdkTracerProvider;
import io.opentelemetry.sdk.trace.export.BatchSpanProcessor;
import java.net.URI;
import org.jspecify.annotations.Nullable;
import org.slf4j.bridge.SLF4JBridgeHandler;

/**
 * Exports a span for each call, with children for its wait and for each attempt, named by OpenTelemetry's GenAI
 * conventions. Spans are made from the call's record once it has ended, so the data path knows nothing of tracing, and
 * no OpenTelemetry class is loaded unless this one is. Safe from any thread.
 */
public final class Tracing implements AutoCloseable {
    private static final int MAX_QUEUED_SPANS = 8192;
    private static final long CLOSE_PATIENCE_SECONDS = 3;

    private static final TextMapGetter<String> TRACEPARENT =
            (traceparent, key) -> key.equals("traceparent") ? traceparent : null;

    private final SdkTracerProvider provider;
    private final Tracer tracer;

    private Tracing(SdkTracerProvider provider) {
        this.provider = provider;
        this.tracer = provider.get("io.headgate");
    }

    /** An {@code endpoint} with no path gets OTLP's usual one. */
    public static Tracing start(URI endpoint) {
        // OpenTelemetry logs through java.util.logging, which would write to stderr in its own form, and block there.
        SLF4JBridgeHandler.removeHandlersForRootLogger();
        SLF4JBridgeHandler.install();
        String query = endpoint.getRawQuery() == null ? "" : "?" + endpoint.getRawQuery();
        URI traces = endpoint.getRawPath().length() <= 1 ? endpoint.resolve("/v1/traces" + query) : endpoint;
        OtlpHttpSpanExporter exporter =
                OtlpHttpSpanExporter.builder().setEndpoint(traces.toString()).build();
        return new Tracing(SdkTracerProvider.builder()
                .addResource(Resource.create(Attributes.of(AttributeKey.stringKey("service.name"), "headgate")))
                .addSpanProcessor(BatchSpanProcessor.builder(exporter)
                        .setMaxQueueSize(MAX_QUEUED_SPANS)
                        .setScheduleDelay(1, SECONDS)
                        .build())
                .build());
    }

    public void record(CallRecord call) {
        long arrivalNanos = MILLISECONDS.toNanos(call.arrivalEpochMillis());
        Context caller =
                W3CTraceContextPropagator.getInstance().extract(Context.root(), call.traceparent(), TRACEPARENT);
        Span whole = start("headgate " + operation(call.api()), SpanKind.SERVER, caller, arrivalNanos);
        if (!whole.isRecording()) {
            return;
        }
        Context parent = caller.with(whole);
        if (call.waitNanos() > 0 || !call.attempts().isEmpty()) {
            queueSpan(call, parent, arrivalNanos);
        }
        for (int i = 0; i < call.attempts().size(); i++) {
            attemptSpan(call, i, parent, arrivalNanos);
        }
        whole.setAttribute("headgate.request_id", call.requestId())
                .setAttribute("headgate.client", call.client())
                .setAttribute("headgate.class", call.priorityClass())
                .setAttribute("headgate.outcome", Labels.of(call.ending()))
                .setAttribute("gen_ai.request.model", call.model())
                .setAttribute("http.response.status_code", call.status());
        if (call.reason() != null) {
            whole.setAttribute("headgate.reason", call.reason());
        }
        if (call.status() >= 500 || call.ending() == CallRecord.Ending.ABORTED) {
            fail(whole, requireNonNullElse(call.reason(), Integer.toString(call.status())));
        }
        whole.end(arrivalNanos + call.durationNanos(), NANOSECONDS);
    }

    /** Covers the wait before the first attempt; later waits show as gaps between attempts. */
    private void queueSpan(CallRecord call, Context parent, long arrivalNanos) {
        long endNanos = call.attempts().isEmpty()
                ? call.durationNanos()
                : call.attempts().getFirst().startNanos();
        start("queue", SpanKind.INTERNAL, parent, arrivalNanos + Math.max(0, endNanos - call.waitNanos()))
                .setAttribute("headgate.wait_cause", call.waitCause().label())
                .end(arrivalNanos + endNanos, NANOSECONDS);
    }

    private void attemptSpan(CallRecord call, int index, Context parent, long arrivalNanos) {
        AttemptRecord attempt = call.attempts().get(index);
        String operation = operation(call.api());
        long startNanos = arrivalNanos + attempt.startNanos();
        Span span = start(operation + " " + attempt.providerModel(), SpanKind.CLIENT, parent, startNanos)
                .setAttribute("gen_ai.operation.name", operation)
                .setAttribute("gen_ai.provider.name", attempt.provider())
                .setAttribute("gen_ai.request.model", attempt.providerModel())
                .setAttribute("headgate.channel", attempt.channel());
        if (call.size().outputCap() != CallSize.NO_CAP) {
            span.setAttribute("gen_ai.request.max_tokens", call.size().outputCap());
        }
        if (attempt.status() != 0) {
            span.setAttribute("http.response.status_code", attempt.status());
        }
        if (attempt.failure() != null) {
            fail(span, Labels.of(attempt.failure()));
        }
        if (index == call.attempts().size() - 1) {
            span.setAttribute("gen_ai.usage.input_tokens", call.usage().inputTokens())
                    .setAttribute("gen_ai.usage.output_tokens", call.usage().outputTokens());
        }
        span.end(startNanos + attempt.durationNanos(), NANOSECONDS);
    }

    private Span start(String name, SpanKind kind, Context parent, long epochNanos) {
        return tracer.spanBuilder(name)
                .setSpanKind(kind)
                .setParent(parent)
                .setStartTimestamp(epochNanos, NANOSECONDS)
                .startSpan();
    }

    private static void fail(Span span, String type) {
        span.setAttribute("error.type", type).setStatus(StatusCode.ERROR);
    }

    private static String operation(@Nullable Api api) {
        if (api == null) {
            return "unknown";
        }
        return switch (api) {
            case CHAT, RESPONSES, MESSAGES -> "chat";
            case COMPLETIONS -> "text_completion";
            default -> Labels.of(api);
        };
    }

    @Override
    public void close() {
        provider.shutdown().join(CLOSE_PATIENCE_SECONDS, SECONDS);
    }
}
