package io.headgate.core.config;

import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The models that a channel serves or a client may use, from the caller's name to the provider's. A key that holds
 * {@code *} is a pattern. A value equal to its key leaves the name as it is. A key that starts with {@code !} takes the
 * names it matches out of the other patterns. Exact names win over patterns.
 */
public record ModelMap(Map<String, String> entries) {
    public static final ModelMap ALL = of(List.of("*"));

    public ModelMap {
        Map<String, String> exclusionsFirst = new LinkedHashMap<>();
        for (String key : entries.keySet()) {
            if (isExclusion(key)) {
                exclusionsFirst.put(key, key);
            }
        }
        exclusionsFirst.putAll(entries);
        entries = Collections.unmodifiableMap(exclusionsFirst);
    }

    public static ModelMap of(List<String> namesOrPatterns) {
        Map<String, String> entries = new LinkedHashMap<>();
        namesOrPatterns.forEach(name -> entries.put(name, name));
        return new ModelMap(entries);
    }

    /** The provider's name for {@code model}, or null when it is not listed. */
    public @Nullable String resolve(String model) {
        String exact = entries.get(model);
        if (exact != null && !isExclusion(model)) {
            return exact;
        }
        for (Map.Entry<String, String> entry : entries.entrySet()) {
            if (matches(entry.getKey(), model)) {
                if (isExclusion(entry.getKey())) {
                    return null;
                }
                return entry.getValue().equals(entry.getKey()) ? model : entry.getValue();
            }
        }
        return null;
    }

    public boolean contains(String model) {
        return resolve(model) != null;
    }

    /** The entries that are names and not patterns. */
    public List<String> exactNames() {
        return entries.keySet().stream()
                .filter(name -> name.indexOf('*') < 0 && !isExclusion(name))
                .toList();
    }

    /** Looks a model up in a map keyed by names and patterns; an exact name wins. */
    public static <T> @Nullable T lookUp(Map<String, T> byPattern, String model) {
        T exact = byPattern.get(model);
        if (exact != null || byPattern.isEmpty()) {
            return exact;
        }
        for (Map.Entry<String, T> entry : byPattern.entrySet()) {
            if (matches(entry.getKey(), model)) {
                return entry.getValue();
            }
        }
        return null;
    }

    private static boolean isExclusion(String key) {
        return key.startsWith("!");
    }

    private static boolean matches(String pattern, String name) {
        int inPattern = isExclusion(pattern) ? 1 : 0;
        int inName = 0;
        int star = -1;
        int starredUpTo = 0;
        while (inName < name.length()) {
            if (inPattern < pattern.length() && pattern.charAt(inPattern) == '*') {
                star = inPattern++;
                if (inPattern == pattern.length()) {
                    return true;
                }
                starredUpTo = inName;
            } else if (inPattern < pattern.length() && pattern.charAt(inPattern) == name.charAt(inName)) {
                inPattern++;
                inName++;
            } else if (star >= 0) {
                inPattern = star + 1;
                inName = ++starredUpTo;
            } else {
                return false;
            }
        }
        while (inPattern < pattern.length() && pattern.charAt(inPattern) == '*') {
            inPattern++;
        }
        return inPattern == pattern.length();
    }
}
