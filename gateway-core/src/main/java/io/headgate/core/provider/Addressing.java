package io.headgate.core.provider;

import java.net.URI;
import java.util.Map;
import java.util.Objects;
import java.util.StringJoiner;

/** Where a provider wants its key, and how its base URL and a call's path make one request target. */
public enum Addressing {
    /** A bearer key; paths follow the base URL as it is. */
    OPENAI,
    /** As {@link #OPENAI}, but a server's bare address stands for its /v1. */
    SELF_HOSTED,
    /** An x-api-key header, or a bearer key on the OpenAI-compatible route; the base URL leaves out /v1. */
    ANTHROPIC,
    /** An api-key header; the base URL is a resource, its /openai/v1, or one deployment with an api-version. */
    AZURE;

    private static final String API_VERSION = "api-version";
    private static final String DEPLOYMENTS = "/deployments/";

    Map.Entry<String, String> credential(Dialect dialect, String key) {
        if (this == AZURE) {
            return Map.entry("api-key", key);
        }
        return this == ANTHROPIC && dialect == Dialect.ANTHROPIC
                ? Map.entry("x-api-key", key)
                : Map.entry("authorization", "Bearer " + key);
    }

    String target(URI baseUrl, Api api, String path, String callersQuery) {
        String base = baseUrl.getRawPath();
        String root = root(base, api, path);
        String query = Objects.requireNonNullElse(baseUrl.getRawQuery(), "");
        if (this == AZURE && !query.isEmpty() && root.length() > base.length()) {
            // A resource URL was completed to /openai/v1, which refuses the dated versions.
            query = merge("", query);
        }
        if (!callersQuery.isEmpty()) {
            query = merge(query, callersQuery);
        }
        return query.isEmpty() ? root + path : root + path + "?" + query;
    }

    /** Whether this is one of Azure's deployment URLs without the api-version that every call to it needs. */
    public boolean lacksApiVersion(URI baseUrl) {
        return this == AZURE
                && baseUrl.getRawPath().contains(DEPLOYMENTS)
                && !has(Objects.requireNonNullElse(baseUrl.getRawQuery(), ""), API_VERSION);
    }

    private String root(String base, Api api, String path) {
        return switch (this) {
            case OPENAI -> base;
            case SELF_HOSTED -> base.isEmpty() ? "/v1" : base;
            case ANTHROPIC -> base.endsWith("/v1") ? base : base + "/v1";
            case AZURE -> azureRoot(base, api, path);
        };
    }

    private static String azureRoot(String base, Api api, String path) {
        int deployment = base.indexOf(DEPLOYMENTS);
        if (deployment >= 0) {
            boolean servedByResource =
                    api == Api.RESPONSES || api.metering() == Api.Metering.NONE || path.startsWith("/models");
            return servedByResource ? base.substring(0, deployment) : base;
        }
        if (base.isEmpty()) {
            return "/openai/v1";
        }
        return base.endsWith("/openai") ? base + "/v1" : base;
    }

    /** Adds to {@code own} the parameters of {@code other} that it lacks. An api-version is the channel's to set. */
    private static String merge(String own, String other) {
        StringJoiner merged = new StringJoiner("&");
        if (!own.isEmpty()) {
            merged.add(own);
        }
        for (String parameter : other.split("&", -1)) {
            int equals = parameter.indexOf('=');
            String name = equals < 0 ? parameter : parameter.substring(0, equals);
            if (!parameter.isEmpty() && !name.equalsIgnoreCase(API_VERSION) && !has(own, name)) {
                merged.add(parameter);
            }
        }
        return merged.toString();
    }

    private static boolean has(String query, String name) {
        return !query.isEmpty() && ("&" + query).contains("&" + name + "=");
    }
}
