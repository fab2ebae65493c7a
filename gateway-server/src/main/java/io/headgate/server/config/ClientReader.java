package io.headgate.server.config;

import io.headgate.core.config.ChannelConfig;
import io.headgate.core.config.ClassConfig;
import io.headgate.core.config.ClientConfig;
import io.headgate.core.config.Secret;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The {@code clients} list. */
final class ClientReader {
    private static final Pattern SHA_256 = Pattern.compile("[\\da-f]{64}");

    private final List<String> classes;
    private final List<String> channels;
    private final Map<String, Setting> names = new HashMap<>();
    private final Map<String, Setting> keys = new HashMap<>();

    private ClientReader(List<String> classes, List<String> channels) {
        this.classes = classes;
        this.channels = channels;
    }

    static List<ClientConfig> read(Setting clients, List<ClassConfig> classes, List<ChannelConfig> channels) {
        ClientReader reader = new ClientReader(
                classes.stream().map(ClassConfig::name).toList(),
                channels.stream().map(ChannelConfig::name).toList());
        return clients.listOfSections().stream().map(reader::client).toList();
    }

    private ClientConfig client(Section client) {
        return new ClientConfig(
                Names.unique(client.get("name"), names),
                keyHashes(client),
                Objects.requireNonNullElse(
                        reference(client.get("class"), "class", classes), ClassConfig.INTERACTIVE.name()),
                Quantities.weight(client.get("weight")),
                Names.modelList(client.get("models")),
                PolicyReader.limits(client.get("limits")),
                PolicyReader.maxTokens(client.get("max_tokens")),
                reference(client.get("resources_channel"), "channel", channels));
    }

    private List<String> keyHashes(Section client) {
        List<Setting> given = new ArrayList<>();
        List<String> hashes = new ArrayList<>();
        collect(client.get("key"), key -> hash(Secrets.inline(key)), given, hashes);
        collect(client.get("key_file"), file -> hash(Secrets.fromFile(file)), given, hashes);
        collect(client.get("key_sha256"), ClientReader::typedHash, given, hashes);
        if (given.isEmpty()) {
            client.get("key").problem("is missing; give key, key_file or key_sha256 (`headgate key` makes one)");
        } else if (hashes.isEmpty() && client.loading().needsSecrets()) {
            given.getFirst().problem("is empty; give a key (`headgate key` makes one)");
        }
        return List.copyOf(hashes);
    }

    private void collect(
            Setting setting, Function<Setting, @Nullable String> toHash, List<Setting> given, List<String> hashes) {
        for (Setting item : setting.items()) {
            given.add(item);
            String hash = toHash.apply(item);
            if (hash == null || hashes.contains(hash)) {
                continue;
            }
            hashes.add(hash);
            Setting earlier = keys.putIfAbsent(hash, item);
            if (earlier != null) {
                item.problem("is the same key as on line " + earlier.line() + "; give each client its own");
            }
        }
    }

    private static @Nullable String hash(@Nullable Secret key) {
        return key == null ? null : KeyHash.hex(key.value());
    }

    private static @Nullable String typedHash(Setting setting) {
        Secret typed = Secrets.inline(setting);
        if (typed == null) {
            return null;
        }
        String hash = typed.value().toLowerCase(Locale.ROOT);
        if (!SHA_256.matcher(hash).matches()) {
            setting.problem("expected the 64 hex digits that `headgate key` prints; a key itself goes under `key`");
        } else if (hash.equals(KeyHash.hex(""))) {
            setting.problem("is the hash of an empty key; the variable that was hashed may have been unset");
        }
        return hash;
    }

    private static @Nullable String reference(Setting setting, String kind, List<String> known) {
        String name = setting.text();
        if (name != null && !known.contains(name)) {
            setting.unknown(kind, name, known);
        }
        return name;
    }
}
