package io.headgate.admin.api;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonSerializer;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import com.fasterxml.jackson.databind.SerializerProvider;
import com.fasterxml.jackson.databind.cfg.EnumFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.module.SimpleModule;
import io.headgate.core.config.ClientConfig;
import io.headgate.core.config.ModelMap;
import io.headgate.core.config.Secret;
import io.headgate.core.provider.ProviderProfile;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.time.Duration;
import java.util.function.Function;

/** Writes the admin API's replies. Secrets are masked by their type, so that a new setting cannot leak one. */
final class Json {
    private static final ObjectMapper MAPPER = JsonMapper.builder()
            .propertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE)
            .defaultPropertyInclusion(
                    JsonInclude.Value.construct(JsonInclude.Include.NON_NULL, JsonInclude.Include.NON_NULL))
            .enable(EnumFeature.WRITE_ENUMS_TO_LOWERCASE)
            .addMixIn(ClientConfig.class, MaskedClient.class)
            .addModule(new SimpleModule()
                    .addSerializer(Secret.class, as(Secret::toString))
                    .addSerializer(URI.class, as(Json::masked))
                    .addSerializer(Duration.class, as(Json::readable))
                    .addSerializer(ProviderProfile.class, as(ProviderProfile::name))
                    .addSerializer(ModelMap.class, as(ModelMap::entries)))
            .build();

    /** The hash of a weak key can be cracked. */
    @JsonIgnoreProperties({"keyHashes", "key_hashes"})
    private interface MaskedClient {}

    private Json() {}

    static byte[] write(Object value) {
        try {
            return MAPPER.writeValueAsBytes(value);
        } catch (JsonProcessingException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Some providers and collectors take their key in the URL. */
    static String masked(URI url) {
        String authority = requireNonNullElse(url.getRawAuthority(), "");
        int at = authority.lastIndexOf('@');
        return url.getScheme() + "://" + (at < 0 ? authority : Secret.MASK + authority.substring(at))
                + requireNonNullElse(url.getRawPath(), "") + (url.getRawQuery() == null ? "" : "?" + Secret.MASK);
    }

    private static String readable(Duration duration) {
        return duration.toMillisPart() == 0 ? duration.toSeconds() + "s" : duration.toMillis() + "ms";
    }

    private static <T> JsonSerializer<T> as(Function<T, Object> view) {
        return new JsonSerializer<>() {
            @Override
            public void serialize(T value, JsonGenerator json, SerializerProvider provider) throws IOException {
                provider.defaultSerializeValue(view.apply(value), json);
            }
        };
    }
}
