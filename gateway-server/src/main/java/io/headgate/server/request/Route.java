package io.headgate.server.request;

import io.headgate.core.provider.Api;
import org.jspecify.annotations.Nullable;

/** What a method and request target ask for. */
public sealed interface Route {

    /**
     * A call for a provider.
     *
     * @param path the part after /v1, checked to be safe to send on
     * @param query still escaped, without the question mark
     * @param deployment the model that an Azure-style path names
     * @param responseId the stored response that the path names
     */
    record Provider(
            Api api,
            String path,
            String query,
            Body body,
            @Nullable String deployment,
            @Nullable String responseId) implements Route {}

    /** The model list, or one model. */
    record Models(@Nullable String id) implements Route {}

    record Health(boolean readiness) implements Route {}

    enum Body {
        JSON,
        /** A multipart upload, or JSON where the API takes both. */
        FORM_OR_JSON,
        /** Not read by the gateway. */
        OPAQUE
    }
}
