package io.headgate.server.config;

import io.headgate.core.config.ChannelConfig;
import io.headgate.core.config.ClassConfig;
import io.headgate.core.config.Limits;
import io.headgate.core.config.ListenerConfig;
import io.headgate.core.config.Policy;
import io.headgate.core.config.QueueConfig;
import io.headgate.core.config.RetryConfig;
import io.headgate.core.config.RouteConfig;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The settings that admission decides by. */
final class PolicyReader {
    private static final Duration ADDED_CLASS_MAX_WAIT = Duration.ofMinutes(1);
    private static final long LARGEST_LIMIT = 1_000_000_000_000L;

    private PolicyReader() {}

    static Policy read(Section root, ListenerConfig ownListener) {
        List<ChannelConfig> channels = ChannelReader.read(root, ownListener);
        List<ClassConfig> classes = classes(root.get("classes"));
        return new Policy(
                channels,
                routes(root.get("routes"), channels),
                classes,
                ClientReader.read(root.get("clients"), classes, channels),
                queue(root.get("queue").section()),
                retries(root.get("retries").section()));
    }

    static Limits limits(Setting setting) {
        Section limits = setting.section();
        return new Limits(
                Quantities.count(limits.get("rpm"), Limits.UNSET, 1, LARGEST_LIMIT),
                Quantities.count(limits.get("tpm"), Limits.UNSET, 1, LARGEST_LIMIT),
                Quantities.integer(limits.get("concurrency"), Limits.UNSET, 1, 10_000_000));
    }

    static long maxTokens(Setting setting) {
        return Quantities.count(setting, Limits.UNSET, 1, 1_000_000_000);
    }

    private static Map<String, RouteConfig> routes(Setting setting, List<ChannelConfig> channels) {
        Map<String, RouteConfig> routes = new LinkedHashMap<>();
        setting.entries().forEach((model, entry) -> {
            Section route = entry.section();
            Setting degradeTo = route.get("degrade_to");
            String smaller = Names.model(degradeTo);
            if (model.equals(smaller)) {
                degradeTo.problem("names the route's own model; name the one that takes its overflow");
            } else if (smaller != null
                    && channels.stream().noneMatch(channel -> channel.models().contains(smaller))) {
                degradeTo.problem("no channel serves " + degradeTo.quoted() + "; add it to a channel's `models`");
            }
            routes.put(Names.checkModel(model, entry), new RouteConfig(smaller, maxTokens(route.get("max_tokens"))));
        });
        return Collections.unmodifiableMap(routes);
    }

    private static List<ClassConfig> classes(Setting setting) {
        Map<String, Setting> entries = setting.entries();
        List<ClassConfig> classes = new ArrayList<>();
        for (String name : byPriority(new ArrayList<>(entries.keySet()))) {
            Setting entry = entries.getOrDefault(name, setting.missing(name));
            ClassConfig defaults = ClassConfig.DEFAULTS.stream()
                    .filter(builtIn -> builtIn.name().equalsIgnoreCase(name))
                    .findFirst()
                    .orElse(new ClassConfig(Names.checkName(name, entry), ADDED_CLASS_MAX_WAIT, 0));
            if (!defaults.name().equals(name)) {
                entry.problem("differs from a built-in class only in letter case; write " + defaults.name());
            }
            Section section = entry.section();
            classes.add(new ClassConfig(
                    name,
                    Quantities.duration(section.get("max_wait"), defaults.maxWait()),
                    Quantities.decimal(section.get("min_share"), defaults.minShare(), 0, 1)));
        }
        if (classes.stream().mapToDouble(ClassConfig::minShare).sum() > 1 + 1e-9) {
            setting.problem("the min_share values add up to more than 1; lower them");
        }
        return List.copyOf(classes);
    }

    /** The order written, except that the built-in classes are always there, with interactive ahead of batch. */
    private static List<String> byPriority(List<String> names) {
        String interactive = ClassConfig.INTERACTIVE.name();
        String batch = ClassConfig.BATCH.name();
        if (!names.contains(interactive)) {
            names.add(0, interactive);
        }
        if (names.indexOf(batch) < names.indexOf(interactive)) {
            names.remove(batch);
            names.add(names.indexOf(interactive) + 1, batch);
        }
        return names;
    }

    private static QueueConfig queue(Section queue) {
        return new QueueConfig(
                Quantities.integer(queue.get("max_calls"), QueueConfig.DEFAULT.maxCalls(), 0, 10_000_000),
                Quantities.bytes(queue.get("max_bytes"), QueueConfig.DEFAULT.maxBytes(), 1024));
    }

    private static RetryConfig retries(Section retries) {
        RetryConfig defaults = RetryConfig.DEFAULT;
        return new RetryConfig(
                Quantities.integer(retries.get("max_attempts"), defaults.maxAttempts(), 1, 10),
                Quantities.decimal(retries.get("budget_ratio"), defaults.budgetRatio(), 0, 1),
                Quantities.integer(retries.get("reserve"), defaults.reserve(), 0, 1_000_000));
    }
}
