package io.headgate.server.config;

import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;

/** A map of settings. The keys that its reader asks for are the ones it takes; any other is a mistake. */
final class Section {
    private final Setting self;
    private final Map<String, Setting> entries;
    private final Set<String> asked = new LinkedHashSet<>();
    private boolean allowsAnchors;
    private boolean ignoresUnknownKeys;

    Section(Setting self) {
        this.self = self;
        this.entries = self.entries();
    }

    Loading loading() {
        return self.loading();
    }

    Setting get(String key) {
        asked.add(key);
        Setting entry = entries.get(key);
        return entry == null ? self.missing(key) : entry;
    }

    /** Lets a block stand here only to be referred to: one named x-something, or one with an anchor. */
    void allowAnchors() {
        allowsAnchors = true;
    }

    void ignoreUnknownKeys() {
        ignoresUnknownKeys = true;
    }

    void reportUnknownKeys() {
        entries.forEach((key, entry) -> {
            if (ignoresUnknownKeys || asked.contains(key) || holdsAnchors(key, entry)) {
                return;
            }
            if (key.contains(":")) {
                entry.problem("put a space after the colon");
            } else if (key.matches("\\d+") && !entry.isGiven()) {
                entry.problem("a comma ended the number before this; write it like 200000 or 200_000");
            } else {
                entry.problem("unknown key; " + Suggestions.advise(key, asked));
            }
        });
    }

    private boolean holdsAnchors(String key, Setting entry) {
        return allowsAnchors
                && (key.startsWith("x-")
                        || (entry.hasAnchor() && Suggestions.nearest(key, asked).isEmpty()));
    }
}
