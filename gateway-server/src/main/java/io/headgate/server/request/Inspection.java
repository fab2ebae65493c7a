package io.headgate.server.request;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.headgate.core.call.CallSize;
import io.netty.buffer.ByteBuf;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What the gateway has read from a body, and how to change the few fields that it may. */
public interface Inspection {
    int MAX_MODEL_CHARS = 256;

    List<String> CHECKED_FIELDS =
            List.of("model", "stream", "max_tokens", "max_completion_tokens", "max_output_tokens", "n", "best_of");

    /** Empty when the body names none. */
    String model();

    boolean streamed();

    /** Without chained history, under an operator's cap on output or {@link Limits#UNSET}. */
    CallSize size(long outputCap);

    /** The body for one attempt. The caller owns the result and still owns {@code body}. */
    ByteBuf rewrite(ByteBuf body, Rewrite rewrite);

    /** Whether the caller itself asked for a stream's usage chunk. */
    default boolean asksForUsage() {
        return false;
    }

    /** The provider-held state that the body refers to. */
    default List<StateRef> references() {
        return List.of();
    }

    /** Equal for calls that can share a prompt cache; 0 when there is no sign of that. */
    default long conversationKey(ByteBuf body) {
        return 0;
    }

    /** Feeds the digest what makes two bodies the same request. */
    default void digest(ByteBuf body, MessageDigest digest) {
        Arrays.stream(body.nioBuffers()).forEach(digest::update);
    }

    /** Borrows {@code body}. */
    static Inspection of(Route.Provider route, @Nullable String contentType, ByteBuf body) throws RefusedException {
        return switch (route.body()) {
            case JSON -> JsonInspection.of(route.api(), body);
            case FORM_OR_JSON ->
                FormInspection.isForm(contentType)
                        ? FormInspection.of(requireNonNull(contentType), body)
                        : JsonInspection.of(route.api(), body);
            case OPAQUE -> new OpaqueInspection(contentType, body.readableBytes());
        };
    }

    /** Servers written in Go match keys in any case, and would act on a field that was never checked. */
    static void checkLetterCase(String name) throws RefusedException {
        for (String field : CHECKED_FIELDS) {
            if (name.equalsIgnoreCase(field) && !name.equals(field)) {
                throw RefusedException.badRequest("Write " + Refusal.quote(name) + " as '" + field + "'.");
            }
        }
    }

    /** Parsers differ on which of two values wins, so the gateway and the provider could act on different ones. */
    static RefusedException repeated(String field) {
        return RefusedException.badRequest("The request body has '" + field + "' twice.");
    }

    /** Returns {@code name} if it can be a model's. */
    static String checkedModel(String name) throws RefusedException {
        if (name.getBytes(UTF_8).length > MAX_MODEL_CHARS) {
            throw RefusedException.badRequest("'model' is longer than " + MAX_MODEL_CHARS + " bytes.");
        }
        // The name goes into metric labels and stored state, where two with half a character would read as one.
        for (int at = 0; at < name.length(); at = name.offsetByCodePoints(at, 1)) {
            int type = Character.getType(name.codePointAt(at));
            if (type == Character.CONTROL || type == Character.SURROGATE) {
                throw RefusedException.badRequest("'model' holds a control character or half of a surrogate pair.");
            }
        }
        return name;
    }
}
