package io.headgate.admin.metrics;

import io.prometheus.metrics.model.snapshots.ClassicHistogramBuckets;
import java.util.Arrays;

/** Durations in a few fixed buckets, which can be summed over replicas. Its owner's monitor guards it. */
final class Histogram {
    /** From a call that did not wait to one that used the SDKs' whole ten minutes. */
    private static final double[] UP_TO_SECONDS = {
        0.005, 0.025, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 120, 240, 600, Double.POSITIVE_INFINITY
    };

    private final long[] counts = new long[UP_TO_SECONDS.length];
    private double totalSeconds;

    void add(long nanos) {
        double seconds = (double) nanos / 1e9;
        int bucket = 0;
        while (seconds > UP_TO_SECONDS[bucket]) {
            bucket++;
        }
        counts[bucket]++;
        totalSeconds += seconds;
    }

    long count() {
        return Arrays.stream(counts).sum();
    }

    double totalSeconds() {
        return totalSeconds;
    }

    ClassicHistogramBuckets buckets() {
        return ClassicHistogramBuckets.of(UP_TO_SECONDS, counts);
    }
}
