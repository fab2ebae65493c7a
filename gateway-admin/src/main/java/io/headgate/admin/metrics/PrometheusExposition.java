package io.headgate.admin.metrics;

import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.prometheus.PrometheusConfig;
import io.micrometer.prometheus.PrometheusMeterRegistry;
import io.prometheus.client.exporter.common.TextFormat;

/** The only class that knows which Prometheus client is in use. */
@SuppressWarnings("deprecation") // Micrometer keeps the simpleclient registry, but steers new users to its successor.
final class PrometheusExposition {
    static final String CONTENT_TYPE = TextFormat.CONTENT_TYPE_004;

    private final PrometheusMeterRegistry registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);

    MeterRegistry registry() {
        return registry;
    }

    String scrape() {
        return registry.scrape();
    }
}
