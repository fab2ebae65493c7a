package io.headgate.server.request;

import io.headgate.core.provider.Api;
import io.headgate.server.request.Route.Body;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.QueryStringDecoder;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The paths that the proxy serves. It is an allow-list: a provider's administration paths are simply not in it. */
public final class Routes {
    private record Inference(Api api, Body body) {}

    private static final Map<String, Inference> INFERENCE = Map.ofEntries(
            Map.entry("/chat/completions", new Inference(Api.CHAT, Body.JSON)),
            Map.entry("/responses", new Inference(Api.RESPONSES, Body.JSON)),
            Map.entry("/responses/compact", new Inference(Api.RESPONSES, Body.JSON)),
            Map.entry("/responses/input_tokens", new Inference(Api.RESPONSES_UTILITY, Body.JSON)),
            Map.entry("/completions", new Inference(Api.COMPLETIONS, Body.JSON)),
            Map.entry("/embeddings", new Inference(Api.EMBEDDINGS, Body.JSON)),
            Map.entry("/moderations", new Inference(Api.MODERATIONS, Body.JSON)),
            Map.entry("/rerank", new Inference(Api.RERANK, Body.JSON)),
            Map.entry("/images/generations", new Inference(Api.IMAGES, Body.JSON)),
            Map.entry("/images/edits", new Inference(Api.IMAGES, Body.FORM_OR_JSON)),
            Map.entry("/images/variations", new Inference(Api.IMAGES, Body.FORM_OR_JSON)),
            Map.entry("/audio/speech", new Inference(Api.SPEECH, Body.JSON)),
            Map.entry("/audio/transcriptions", new Inference(Api.TRANSCRIPTION, Body.FORM_OR_JSON)),
            Map.entry("/audio/translations", new Inference(Api.TRANSCRIPTION, Body.FORM_OR_JSON)),
            Map.entry("/messages", new Inference(Api.MESSAGES, Body.JSON)),
            Map.entry("/messages/count_tokens", new Inference(Api.COUNT_TOKENS, Body.JSON)));

    /** Longest first. An Anthropic base URL that wrongly ends in /v1 yields the doubled form. */
    private static final List<String> PREFIXES = List.of("/v1/v1/", "/v1/", "/openai/v1/", "/openai/");

    private static final Pattern DEPLOYMENT = Pattern.compile("/deployments/([\\w.:-]{1,200})(/.+)");
    private static final Pattern STORED_RESPONSE = Pattern.compile("/responses/([\\w=-]+)(/cancel|/input_items)?");

    /** No segment can start with a dot or hold an escape, so none can climb out of its resource. */
    private static final Pattern STORED_RESOURCE = Pattern.compile("/(files|uploads|batches|conversations|vector_stores"
            + "|containers|skills|videos|evals|fine_tuning/jobs|assistants|threads|audio/voices|audio/voice_consents"
            + "|messages/batches|chat/completions)(/\\w[\\w.:=-]*){0,8}");

    private Routes() {}

    public static Route of(HttpMethod method, String target) throws RefusedException {
        requirePrintable(target);
        int mark = target.indexOf('?');
        String path = mark < 0 ? target : target.substring(0, mark);
        String query = mark < 0 ? "" : target.substring(mark + 1);
        for (String prefix : PREFIXES) {
            if (path.startsWith(prefix)) {
                return underPrefix(method, path, path.substring(prefix.length() - 1), query);
            }
        }
        if (path.equals("/healthz") || path.equals("/readyz")) {
            return new Route.Health(path.equals("/readyz"));
        }
        boolean lacksPrefix = INFERENCE.containsKey(path) || path.equals("/models");
        throw notFound(path, lacksPrefix ? " End the base URL with /v1." : "");
    }

    /** Whether a stored resource's path names a whole collection, so that a POST to it makes something new. */
    public static boolean namesCollection(String path) {
        Matcher resource = STORED_RESOURCE.matcher(path);
        return resource.matches() && resource.group(2) == null;
    }

    private static Route underPrefix(HttpMethod method, String fullPath, String rest, String query)
            throws RefusedException {
        String path = rest;
        String deployment = null;
        if (rest.startsWith("/deployments/")) {
            Matcher azure = DEPLOYMENT.matcher(rest);
            if (azure.matches()) {
                deployment = azure.group(1);
                path = azure.group(2);
            }
        }
        Inference inference = INFERENCE.get(path);
        if (inference != null && method.equals(HttpMethod.POST)) {
            return new Route.Provider(inference.api(), path, query, inference.body(), deployment, null);
        }
        if (path.equals("/models") || path.startsWith("/models/")) {
            require(method, fullPath, HttpMethod.GET);
            return new Route.Models(path.equals("/models") ? null : unescape(path.substring("/models/".length())));
        }
        if (STORED_RESOURCE.matcher(path).matches()) {
            require(method, fullPath, HttpMethod.GET, HttpMethod.POST, HttpMethod.DELETE);
            return new Route.Provider(Api.STORED_RESOURCES, path, query, Body.OPAQUE, null, null);
        }
        if (inference != null) {
            require(method, fullPath, HttpMethod.POST);
        }
        Matcher response = STORED_RESPONSE.matcher(path);
        if (response.matches()) {
            require(method, fullPath, HttpMethod.GET, HttpMethod.POST, HttpMethod.DELETE);
            return new Route.Provider(Api.RESPONSES_UTILITY, path, query, Body.OPAQUE, null, response.group(1));
        }
        boolean oddDeployment = path.startsWith("/deployments/") && deployment == null;
        throw notFound(fullPath, oddDeployment ? " A deployment's name has up to 200 letters, digits and _.:-" : "");
    }

    private static void require(HttpMethod method, String path, HttpMethod... allowed) throws RefusedException {
        if (!List.of(allowed).contains(method)) {
            String message =
                    Refusal.quote(path) + " takes " + List.of(allowed) + ", not " + Refusal.quote(method.name());
            throw new RefusedException(Refusal.permanent(405, "method_not_allowed", message + "."));
        }
    }

    private static void requirePrintable(String target) throws RefusedException {
        for (int i = 0; i < target.length(); i++) {
            char c = target.charAt(i);
            if (c <= ' ' || c >= 0x7f || c == '#') {
                throw RefusedException.badRequest("The URL holds a character that must be percent-escaped.");
            }
        }
    }

    private static String unescape(String text) throws RefusedException {
        try {
            return new QueryStringDecoder(text).path();
        } catch (IllegalArgumentException e) {
            throw RefusedException.badRequest("The URL holds a broken percent-escape.");
        }
    }

    private static RefusedException notFound(String path, String hint) {
        return new RefusedException(Refusal.permanent(
                404, "unknown_path", "This gateway does not serve " + Refusal.quote(path) + "." + hint));
    }
}
