package io.headgate.it.ops;

import static io.headgate.it.GatewayProcess.until;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import io.headgate.sim.provider.Latency;
import io.headgate.sim.provider.ProviderSpec;
import io.opentelemetry.proto.collector.trace.v1.ExportTraceServiceRequest;
import io.opentelemetry.proto.trace.v1.Span;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TracingIT {
    private static final String TRACE = "0af7651916cd43dd8448eb211c80319c";
    private static final String CALLER_SPAN = "b7ad6b7169203331";

    private final List<Span> spans = new CopyOnWriteArrayList<>();
    private final List<String> targets = new CopyOnWriteArrayList<>();
    private HttpServer collector;

    @BeforeEach
    void startCollector() throws IOException {
        collector = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        collector.createContext("/v1/traces", exchange -> {
            targets.add(exchange.getRequestURI().toString());
            ExportTraceServiceRequest.parseFrom(exchange.getRequestBody())
                    .getResourceSpansList()
                    .forEach(resource ->
                            resource.getScopeSpansList().forEach(scope -> spans.addAll(scope.getSpansList())));
            exchange.sendResponseHeaders(200, -1);
            exchange.close();
        });
        collector.start();
    }

    @AfterEach
    void stopCollector() {
        collector.stop(0);
    }

    @Test
    void anEndpointWithoutAPathKeepsItsQuery(@TempDir Path folder) throws IOException {
        String config = "tracing: {otlp_endpoint: \"http://127.0.0.1:%d?tenant=a%%26b&v=1\"}\n"
                .formatted(collector.getAddress().getPort());
        try (Observed observed = new Observed(folder, config)) {
            observed.chat("gpt-5");
            until(() -> !targets.isEmpty());
        }
        assertThat(targets).containsOnly("/v1/traces?tenant=a%26b&v=1");
    }

    @Test
    void aCollectorThatRefusesIsReportedInTheGatewaysOwnLog(@TempDir Path folder) throws IOException {
        String config = "tracing: {otlp_endpoint: \"http://127.0.0.1:%d/nothing\"}\n"
                .formatted(collector.getAddress().getPort());
        collector.createContext("/nothing", exchange -> exchange.sendResponseHeaders(404, -1));
        try (Observed observed = new Observed(folder, config)) {
            observed.chat("gpt-5");
            until(() -> observed.gateway.output().contains("Failed to export"));
            assertThat(observed.gateway.output()).containsPattern("(?m)^\\d{4}-.* WARN .*Failed to export");
        }
    }

    @Test
    void aFailoverIsExportedAsPartOfTheCallersTrace(@TempDir Path folder) throws IOException {
        String config = "tracing: {otlp_endpoint: \"http://127.0.0.1:%d\"}\n"
                .formatted(collector.getAddress().getPort());
        try (Observed observed = new Observed(folder, config)) {
            observed.main.reset(ProviderSpec.of().latency(Latency.NONE).failing(1));
            observed.chat("gpt-5", "traceparent", "00-" + TRACE + "-" + CALLER_SPAN + "-01");
            until(() -> spans.stream().anyMatch(span -> span.getKind() == Span.SpanKind.SPAN_KIND_SERVER));
        }
        assertThat(spans).map(Span::getName).containsExactly("queue", "chat gpt-5", "chat gpt-5", "headgate chat");
        Span whole = spans.get(3);
        assertThat(HexFormat.of().formatHex(whole.getTraceId().toByteArray())).isEqualTo(TRACE);
        assertThat(HexFormat.of().formatHex(whole.getParentSpanId().toByteArray()))
                .isEqualTo(CALLER_SPAN);
        assertThat(spans.subList(0, 3)).allSatisfy(child -> {
            assertThat(child.getParentSpanId()).isEqualTo(whole.getSpanId());
            assertThat(child.getEndTimeUnixNano()).isBetween(whole.getStartTimeUnixNano(), whole.getEndTimeUnixNano());
        });
        assertThat(attributes(spans.get(1)))
                .containsEntry("headgate.channel", "main")
                .containsEntry("error.type", "server_error");
        assertThat(attributes(spans.get(2)))
                .containsEntry("headgate.channel", "spare")
                .containsEntry("gen_ai.usage.output_tokens", 20L);
        assertThat(spans.toString()).doesNotContain("marker");
    }

    private static Map<String, Object> attributes(Span span) {
        Map<String, Object> attributes = new HashMap<>();
        span.getAttributesList()
                .forEach(attribute -> attributes.put(
                        attribute.getKey(),
                        attribute.getValue().hasIntValue()
                                ? attribute.getValue().getIntValue()
                                : attribute.getValue().getStringValue()));
        return attributes;
    }
}
