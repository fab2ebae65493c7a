package io.headgate.admin.traffic;

import io.headgate.core.config.Policy;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Decides which model names may become label values. Callers choose the names, so a name must earn its label: the
 * config lists it, or a provider has served it. Some providers serve any name, so once the first places are taken a
 * name must also come back, which made-up ones do not. Safe from any thread.
 */
final class ModelLabels {
    static final int PLACES_AT_FIRST_SIGHT = 32;
    static final int PLACES = 200;
    static final int SIGHTINGS_FOR_A_LATER_PLACE = 3;
    private static final int MAX_CANDIDATES = 1024;
    private static final int MAX_NAME_LENGTH = 128;

    private record Configured(Policy policy, Set<String> names) {}

    /** Each name to itself, so that all of its rows share one string. */
    private final Map<String, String> earned = new ConcurrentHashMap<>();

    private final Map<String, Integer> sightings = new HashMap<>();
    private volatile @Nullable Configured configured;

    String label(String model, boolean served, Policy policy) {
        if (model.isEmpty()) {
            return Labels.NONE;
        }
        String known = earned.get(model);
        if (known != null) {
            return known;
        }
        return configuredIn(policy).contains(model) || (served && earn(model)) ? model : Labels.OTHER;
    }

    @SuppressWarnings("ReferenceEquality") // A reload replaces the policy; equals would walk every client.
    private Set<String> configuredIn(Policy policy) {
        Configured known = configured;
        if (known == null || known.policy() != policy) {
            Set<String> names = new HashSet<>(policy.routes().keySet());
            policy.channels().forEach(channel -> names.addAll(channel.models().exactNames()));
            known = new Configured(policy, names);
            configured = known;
        }
        return known.names();
    }

    private synchronized boolean earn(String model) {
        if (earned.size() >= PLACES || !isPlain(model)) {
            return false;
        }
        if (earned.size() >= PLACES_AT_FIRST_SIGHT) {
            if (sightings.size() >= MAX_CANDIDATES) {
                sightings.clear();
            }
            if (sightings.merge(model, 1, Integer::sum) < SIGHTINGS_FOR_A_LATER_PLACE) {
                return false;
            }
        }
        earned.put(model, model);
        return true;
    }

    private static boolean isPlain(String model) {
        return model.length() <= MAX_NAME_LENGTH && model.chars().allMatch(c -> c >= ' ' && c <= '~');
    }
}
