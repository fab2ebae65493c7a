package io.headgate.server.config;

import io.headgate.core.config.ChannelConfig;
import io.headgate.core.config.Endpoint;
import io.headgate.core.config.ListenerConfig;
import io.headgate.core.config.ModelMap;
import io.headgate.core.config.Secret;
import io.headgate.core.config.Timeouts;
import io.headgate.core.provider.Profiles;
import io.headgate.core.provider.ProviderProfile;
import io.headgate.server.wire.HeaderFilter;
import java.net.URI;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The {@code channels} list. */
final class ChannelReader {
    /** Stands in for a URL that is wrong, while the rest of a config that will be refused is read. */
    private static final URI NOWHERE = URI.create("http://invalid");

    private static final Pattern API_PATH =
            Pattern.compile("/(chat/completions|completions|responses|embeddings|messages)$");
    private static final Pattern HEADER_NAME = Pattern.compile("[a-z\\d!#$%&'*+.^_`|~-]+");

    /** The gateway decides these itself, as it does the hop-by-hop ones. */
    private static final Set<String> RESERVED_HEADERS =
            Set.of("accept-encoding", "content-encoding", "content-type", "expect", "host");

    private final ListenerConfig ownListener;
    private final Timeouts defaultTimeouts;
    private final Map<String, Setting> names = new HashMap<>();

    private ChannelReader(ListenerConfig ownListener, Timeouts defaultTimeouts) {
        this.ownListener = ownListener;
        this.defaultTimeouts = defaultTimeouts;
    }

    static List<ChannelConfig> read(Section root, ListenerConfig ownListener) {
        ChannelReader reader = new ChannelReader(ownListener, timeouts(root.get("timeouts"), Timeouts.DEFAULT));
        Setting channels = root.get("channels");
        List<Section> entries = channels.listOfSections();
        if (entries.isEmpty()) {
            channels.problem("needs at least one channel, such as `- {name: main, provider: openai}`");
        }
        return entries.stream().map(reader::channel).toList();
    }

    private ChannelConfig channel(Section channel) {
        String name = Names.unique(channel.get("name"), names);
        Optional<ProviderProfile> profile = profile(channel.get("provider"));
        URI baseUrl = baseUrl(channel.get("base_url"), profile.orElse(null));
        Endpoint endpoint = new Endpoint(
                baseUrl,
                apiKey(channel, profile.orElse(Profiles.OPENAI_COMPATIBLE), baseUrl),
                headers(channel.get("headers")),
                Secrets.pemFile(channel.get("ca_file"), "CERTIFICATE"),
                timeouts(channel.get("timeouts"), defaultTimeouts));
        return new ChannelConfig(
                name,
                profile.orElse(Profiles.OPENAI_COMPATIBLE),
                endpoint,
                Names.name(channel.get("account"), name),
                Names.modelListOrMap(channel.get("models")),
                pools(channel.get("pools")),
                Quantities.integer(channel.get("priority"), 1, 0, 1_000_000),
                Quantities.weight(channel.get("weight")),
                PolicyReader.limits(channel.get("limits")));
    }

    private static Optional<ProviderProfile> profile(Setting setting) {
        List<String> known = Profiles.all().stream().map(ProviderProfile::name).toList();
        String name = setting.text();
        Optional<ProviderProfile> profile = Optional.ofNullable(name).flatMap(Profiles::named);
        if (name == null) {
            setting.problem("is missing; use one of: " + String.join(", ", known));
        } else if (profile.isEmpty()) {
            setting.unknown("provider", name, known);
        }
        return profile;
    }

    private URI baseUrl(Setting setting, @Nullable ProviderProfile profile) {
        URI url = Urls.http(setting);
        if (profile == null) {
            return NOWHERE;
        }
        if (url == null) {
            String usual = profile.defaultBaseUrl();
            if (usual == null) {
                setting.problem(
                        "is missing, and " + profile.name() + " has no default; give the URL that its SDK takes");
                return NOWHERE;
            }
            url = URI.create(usual);
        }
        Matcher apiPath = API_PATH.matcher(url.getRawPath());
        if (apiPath.find()) {
            setting.problem("is one API's URL; remove " + apiPath.group() + " from its end");
        } else if (profile.addressing().lacksApiVersion(url)) {
            setting.problem("a deployment's URL needs ?api-version=...; add it, or use the resource's /openai/v1");
        } else if (ListenerReader.answers(ownListener, url)) {
            setting.problem((setting.isGiven() ? setting.quoted() : "the default") + " is this gateway's own address,"
                    + " so calls would loop; point it at the provider, or change `listen`");
        }
        return url;
    }

    /** With no key in the file, the provider's usual variable is read, unless it would cross a network in the clear. */
    private static @Nullable Secret apiKey(Section channel, ProviderProfile profile, URI baseUrl) {
        Secret given = Secrets.inlineOrFile(channel, "api_key");
        String variable = profile.keyVariable();
        if (given != null || variable == null) {
            return given;
        }
        Setting setting = channel.get("api_key");
        boolean exposed = "http".equalsIgnoreCase(baseUrl.getScheme()) && !ListenerConfig.isLoopback(baseUrl.getHost());
        String usual = Secrets.isGiven(channel, "api_key") || exposed
                ? null
                : channel.loading().variable(variable);
        if (usual != null) {
            return Secrets.checked(usual, setting);
        }
        // Another base URL may be a relay that needs no key, and a header may carry the key instead.
        boolean needed = channel.get("base_url").text() == null
                && !channel.get("headers").isGiven()
                && !channel.get("api_key_file").isGiven();
        if (needed && channel.loading().needsSecrets()) {
            setting.problem(
                    setting.isGiven()
                            ? "is empty; give a key, or remove the line to use " + variable
                            : "is missing; give one, or set the environment variable " + variable);
        }
        return null;
    }

    private static Map<String, Secret> headers(Setting setting) {
        Map<String, Secret> headers = new LinkedHashMap<>();
        setting.entries().forEach((typed, entry) -> {
            String name = typed.toLowerCase(Locale.ROOT);
            Secret value = Secrets.inline(entry);
            if (!HEADER_NAME.matcher(name).matches()) {
                entry.problem("is not a header's name; write `Name: value`");
            } else if (RESERVED_HEADERS.contains(name) || HeaderFilter.HOP_BY_HOP_NAMES.contains(name)) {
                entry.problem("the gateway sets this header itself; remove it");
            } else if (!entry.isGiven()) {
                entry.problem("has no value; give one, or remove the header");
            } else if (value != null && headers.put(name, value) != null) {
                entry.problem("is already set in another letter case; remove one of the two");
            }
        });
        return Collections.unmodifiableMap(headers);
    }

    private static Map<String, ModelMap> pools(Setting setting) {
        Map<String, ModelMap> pools = new LinkedHashMap<>();
        setting.entries().forEach((name, models) -> {
            if (!models.isGiven()) {
                models.expected("the models that share this budget");
            }
            pools.put(Names.checkName(name, models), Names.modelList(models));
        });
        return Collections.unmodifiableMap(pools);
    }

    private static Timeouts timeouts(Setting setting, Timeouts defaults) {
        Section timeouts = setting.section();
        return new Timeouts(
                Quantities.positiveDuration(timeouts.get("connect"), defaults.connect()),
                Quantities.positiveDuration(timeouts.get("first_byte"), defaults.firstByte()),
                Quantities.positiveDuration(timeouts.get("first_token"), defaults.firstToken()),
                Quantities.positiveDuration(timeouts.get("idle"), defaults.idle()));
    }
}
