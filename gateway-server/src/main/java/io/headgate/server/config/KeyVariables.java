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

    static Node asDocument(Map<String, String> env) throws ConfigException {
        List<ProviderProfile> providers = Profiles.all().stream()
                .filter(profile -> isSet(env, profile.keyVariable()))
                .filter(profile -> profile.defaultBaseUrl() != null || isSet(env, profile.baseUrlVariable()))
                .toList();
        if (providers.isEmpty()) {
            throw new ConfigException(List.of("there is no channels.yaml here and no provider key in the environment;"
                    + " pass --config FILE, or set one of " + usableVariables()));
        }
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
