package io.headgate.server.proxy;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headgate.server.memory.Sha256;
import io.headgate.server.request.BodyBuffer;
import io.headgate.server.request.Inspection;
import io.headgate.server.request.RefusedException;
import io.headgate.server.request.Route;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaders;
import java.security.MessageDigest;
import java.util.HexFormat;

/**
 * A whole, decoded and inspected request body.
 *
 * @param digest of the request, for comparing it with a repeat; empty without an Idempotency-Key
 */
record ParsedBody(BodyBuffer buffer, Inspection inspection, String digest) {

    /** Takes ownership of {@code received}, also when it throws. Safe on any thread. */
    static ParsedBody of(Intake intake, BodyBuffer received) throws RefusedException {
        BodyBuffer buffer = intake.compression().decode(received);
        try {
            HttpHeaders headers = intake.request().headers();
            if (intake.route().body() == Route.Body.FORM_OR_JSON
                    && headers.getAll(HttpHeaderNames.CONTENT_TYPE).size() > 1) {
                throw RefusedException.badRequest("The request has two Content-Type headers.");
            }
            String contentType = headers.get(HttpHeaderNames.CONTENT_TYPE);
            Inspection inspection = Inspection.of(intake.route(), contentType, buffer.bytes());
            if (intake.idempotencyKey() == null) {
                return new ParsedBody(buffer, inspection, "");
            }
            MessageDigest digest = Sha256.digest();
            digest.update((intake.request().uri() + " ").getBytes(UTF_8));
            inspection.digest(buffer.bytes(), digest);
            return new ParsedBody(buffer, inspection, HexFormat.of().formatHex(digest.digest()));
        } catch (RefusedException | RuntimeException | Error e) {
            buffer.release();
            throw e;
        }
    }
}
