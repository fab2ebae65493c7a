package io.headgate.server.config;

import io.headgate.core.config.ModelMap;
import io.headgate.core.provider.Profiles;
import io.headgate.core.provider.ProviderProfile;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.nodes.Node;

/** Writes the config that the providers' key variables imply, so that it gets the same checks as a file. */
final class KeyVariables {
    private KeyVariables() {}

    /** Without {@code needsKey}, an environment that has none stands for one OpenAI channel. */
    static Node asDocument(Map<String, String> env, boolean needsKey) throws ConfigException {
        List<ProviderProfile> keyed = Profiles.all().stream()
                .filter(profile -> isSet(env, profile.keyVariable()))
                .toList();
        List<ProviderProfile> providers = keyed.stream()
                .filter(profile -> profile.defaultBaseUrl() != null || isSet(env, profile.baseUrlVariable()))
                .toList();
        if (providers.isEmpty() && needsKey) {
            throw new ConfigException(List.of("there is no channels.yaml here and " + whatIsLacking(keyed)));
        }
        return documentFor(providers.isEmpty() ? List.of(Profiles.OPENAI) : providers, env);
    }

    private static String whatIsLacking(List<ProviderProfile> keyed) {
        if (keyed.isEmpty()) {
            return "no provider key in the environment; pass --config FILE, or set one of " + usableVariables();
        }
        ProviderProfile profile = keyed.getFirst();
        return profile.keyVariable() + " needs a base URL; pass --config FILE"
                + (profile.baseUrlVariable() == null ? "" : ", or set " + profile.baseUrlVariable());
    }

    private static Node documentFor(List<ProviderProfile> providers, Map<String, String> env) {
        List<Map<String, Object>> channels = new ArrayList<>();
        for (ProviderProfile profile : providers) {
            Map<String, Object> channel = new LinkedHashMap<>();
            channel.put("name", profile.name());
            channel.put("provider", profile.name());
            channel.put("api_key", "${" + profile.keyVariable() + "}");
            if (isSet(env, profile.baseUrlVariable())) {
                channel.put("base_url", "${" + profile.baseUrlVariable() + "}");
            }
            channel.put("models", models(profile, providers));
            channel.put("priority", channels.size() + 1);
            channels.add(channel);
        }
        return new Yaml().represent(Map.of("channels", channels));
    }

    /** A model goes to the provider whose pattern fits it most narrowly, and one provider takes all other names. */
    private static List<String> models(ProviderProfile profile, List<ProviderProfile> providers) {
        boolean lastResort =
                providers.stream().noneMatch(each -> each.ownModels().isEmpty())
                        && providers.indexOf(profile) == providers.size() - 1;
        List<String> own = profile.ownModels().isEmpty() || lastResort ? List.of("*") : profile.ownModels();
        List<String> models = new ArrayList<>(own);
        providers.stream()
                .flatMap(other -> other.ownModels().stream())
                .filter(ModelMap.of(own)::contains)
                .filter(pattern -> profile.ownModels().stream().noneMatch(ModelMap.of(List.of(pattern))::contains))
                .distinct()
                .forEach(pattern -> models.add("!" + pattern));
        return models;
    }

    private static List<String> usableVariables() {
        return Profiles.all().stream()
                .filter(profile -> profile.defaultBaseUrl() != null)
                .map(ProviderProfile::keyVariable)
                .filter(Objects::nonNull)
                .toList();
    }

    private static boolean isSet(Map<String, String> env, @Nullable String variable) {
        return variable != null && !env.getOrDefault(variable, "").isBlank();
    }
}
