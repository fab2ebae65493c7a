package io.headgate.core.budget;

import static java.util.Objects.requireNonNull;

import io.headgate.core.provider.Meter;
import java.util.List;
import java.util.Map;

/** What the scheduler has learned about providers, in a form that can be saved. All times count from the saving. */
public record LearnedState(List<Account> accounts) {
    public LearnedState {
        accounts = List.copyOf(accounts);
    }

    /**
     * One account's budgets.
     *
     * @param origins each channel's provider and base URL; the state is void for an account with none of them
     * @param concurrency the cap learned for each channel that has one
     */
    public record Account(String name, List<String> origins, Map<String, Integer> concurrency, List<Pool> pools) {
        public Account {
            requireNonNull(name);
            origins = List.copyOf(origins);
            concurrency = Map.copyOf(concurrency);
            pools = List.copyOf(pools);
            require(concurrency.values().stream().allMatch(cap -> cap > 0), "a concurrency cap");
        }
    }

    public record Pool(
            String name,
            double pausedSeconds,
            List<Reported> reported,
            List<Level> configured,
            List<Inferred> inferred) {
        public Pool {
            requireNonNull(name);
            reported = List.copyOf(reported);
            configured = List.copyOf(configured);
            inferred = List.copyOf(inferred);
            require(pausedSeconds >= 0, "a pause");
        }
    }

    /**
     * A budget that headers describe.
     *
     * @param secondsToTurnover when a fixed window ends; 0 for any other shape
     * @param capacityShare the part of its limit that it holds when full
     * @param headerAgeSeconds how long ago the provider last named it, to any replica
     * @param weights the charge rule, in the order of {@link Tally}'s terms
     */
    public record Reported(
            String name,
            Meter meter,
            long limit,
            double windowSeconds,
            double secondsToTurnover,
            boolean sliding,
            double capacityShare,
            double level,
            double headerAgeSeconds,
            List<Double> weights) {
        public Reported {
            requireNonNull(name);
            requireNonNull(meter);
            weights = List.copyOf(weights);
            require(limit > 0 && isPositive(windowSeconds) && secondsToTurnover >= 0, "a limit");
            require(Double.isFinite(level), "a level");
            require(capacityShare > 0 && capacityShare <= 1, "a capacity");
            require(headerAgeSeconds >= 0 && Double.isFinite(headerAgeSeconds), "an age");
            require(weights.size() == Tally.TERMS && weights.stream().allMatch(Double::isFinite), "a charge rule");
        }
    }

    /** What is left of a configured limit. */
    public record Level(Meter meter, double level) {
        public Level {
            requireNonNull(meter);
            require(Double.isFinite(level), "a level");
        }
    }

    /** A rate that was inferred from 429s. */
    public record Inferred(Meter meter, double perSecond) {
        public Inferred {
            requireNonNull(meter);
            require(isPositive(perSecond), "a rate");
        }
    }

    private static boolean isPositive(double value) {
        return value > 0 && Double.isFinite(value);
    }

    private static void require(boolean valid, String what) {
        if (!valid) {
            throw new IllegalArgumentException(what + " is out of range");
        }
    }
}
