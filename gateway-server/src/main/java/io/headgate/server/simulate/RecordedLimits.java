package io.headgate.server.simulate;

import io.headgate.core.provider.Meter;
import io.headgate.core.provider.Reading;
import io.headgate.sim.provider.Quota;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BinaryOperator;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** What the rate-limit headers in a usage log say of each pool: its latest limits, and how full it was at first. */
final class RecordedLimits {
    private static final Duration MINUTE = Duration.ofMinutes(1);
    private static final Duration DAY = Duration.ofDays(1);

    private record Sample(Instant time, Collection<Reading> readings) {}

    private final Map<Pool, Sample> earliest = new HashMap<>();
    private final Map<Pool, Sample> latest = new HashMap<>();

    void add(Pool pool, Instant time, List<Reading> readings) {
        // The simulated provider shows one limit a meter: the one with the shortest period, and of those the lowest.
        Map<Meter, Reading> byMeter = new EnumMap<>(Meter.class);
        Comparator<Reading> tightness =
                Comparator.comparing(RecordedLimits::period).thenComparingLong(Reading::limit);
        for (Reading reading : readings) {
            if (reading.limit() > 0) {
                byMeter.merge(reading.meter(), reading, BinaryOperator.minBy(tightness));
            }
        }
        if (!byMeter.isEmpty()) {
            Sample sample = new Sample(time, byMeter.values());
            earliest.merge(pool, sample, BinaryOperator.minBy(Comparator.comparing(Sample::time)));
            latest.merge(pool, sample, BinaryOperator.maxBy(Comparator.comparing(Sample::time)));
        }
    }

    List<Quota> quotas(Pool pool) {
        return readings(latest.get(pool)).stream()
                .map(reading -> Quota.of(reading.meter(), reading.limit(), period(reading)))
                .toList();
    }

    /** The fraction of each limit that was left when the log began. */
    Map<Meter, Double> startingLevels(Pool pool) {
        return readings(earliest.get(pool)).stream()
                .filter(reading -> reading.remaining() >= 0)
                .collect(Collectors.toMap(
                        Reading::meter, reading -> Math.min(1, (double) reading.remaining() / reading.limit())));
    }

    private static Collection<Reading> readings(@Nullable Sample sample) {
        return sample == null ? List.of() : sample.readings();
    }

    /** A minute, unless the headers say otherwise or the budget takes hours to refill from empty. */
    private static Duration period(Reading reading) {
        if (reading.windowNanos() > 0) {
            return Duration.ofNanos(reading.windowNanos());
        }
        double spent = (double) (reading.limit() - reading.remaining()) / reading.limit();
        boolean precise = reading.resetRoundingNanos() < reading.resetNanos() / 4;
        return precise && spent > 0 && reading.resetNanos() / spent > DAY.toNanos() / 2.0 ? DAY : MINUTE;
    }
}
