package io.headgate.admin.metrics;

import io.prometheus.metrics.expositionformats.PrometheusTextFormatWriter;
import io.prometheus.metrics.model.snapshots.CounterSnapshot;
import io.prometheus.metrics.model.snapshots.CounterSnapshot.CounterDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot.GaugeDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.HistogramSnapshot;
import io.prometheus.metrics.model.snapshots.HistogramSnapshot.HistogramDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.Labels;
import io.prometheus.metrics.model.snapshots.MetricSnapshot;
import io.prometheus.metrics.model.snapshots.MetricSnapshots;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;

/** The series of one scrape. {@code tags} are label names and values in turn. The scraping thread owns it. */
final class Snapshot {
    private final Map<String, GaugeSnapshot.Builder> gauges = new HashMap<>();
    private final Map<String, CounterSnapshot.Builder> counters = new HashMap<>();
    private final Map<String, HistogramSnapshot.Builder> histograms = new HashMap<>();

    void gauge(String name, String help, double value, String... tags) {
        gauges.computeIfAbsent(name, _ -> GaugeSnapshot.builder().name(name).help(help))
                .dataPoint(GaugeDataPointSnapshot.builder()
                        .labels(Labels.of(tags))
                        .value(value)
                        .build());
    }

    void flag(String name, String help, boolean value, String... tags) {
        gauge(name, help, value ? 1 : 0, tags);
    }

    /** The writer adds "_total" to the name. */
    void counter(String name, String help, double total, String... tags) {
        counters.computeIfAbsent(name, _ -> CounterSnapshot.builder().name(name).help(help))
                .dataPoint(CounterDataPointSnapshot.builder()
                        .labels(Labels.of(tags))
                        .value(total)
                        .build());
    }

    void histogram(String name, String help, Histogram durations, String... tags) {
        histograms
                .computeIfAbsent(
                        name, _ -> HistogramSnapshot.builder().name(name).help(help))
                .dataPoint(HistogramDataPointSnapshot.builder()
                        .labels(Labels.of(tags))
                        .classicHistogramBuckets(durations.buckets())
                        .sum(durations.totalSeconds())
                        .build());
    }

    byte[] toText() {
        MetricSnapshots families = new MetricSnapshots(Stream.of(gauges, counters, histograms)
                .flatMap(byName -> byName.values().stream())
                .<MetricSnapshot>map(MetricSnapshot.Builder::build)
                .toList());
        ByteArrayOutputStream text = new ByteArrayOutputStream();
        try {
            PrometheusTextFormatWriter.create().write(text, families);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return text.toByteArray();
    }
}
