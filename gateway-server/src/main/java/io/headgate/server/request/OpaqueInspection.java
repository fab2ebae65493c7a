package io.headgate.server.request;

import static java.util.Objects.requireNonNull;

import io.headgate.core.call.CallSize;
import io.netty.buffer.ByteBuf;
import java.security.MessageDigest;
import org.jspecify.annotations.Nullable;

/** A body that passes through unread. */
record OpaqueInspection(@Nullable String contentType, int bodyBytes) implements Inspection {
    @Override
    public String model() {
        return "";
    }

    @Override
    public boolean streamed() {
        return false;
    }

    @Override
    public CallSize size(long outputCap) {
        return new CallSize(0, 0, CallSize.NO_CAP, bodyBytes);
    }

    @Override
    public ByteBuf rewrite(ByteBuf body, Rewrite rewrite) {
        return body.retainedDuplicate();
    }

    @Override
    public void digest(ByteBuf body, MessageDigest digest) {
        if (FormInspection.isForm(contentType)) {
            try {
                FormInspection.of(requireNonNull(contentType), body).digest(body, digest);
                return;
            } catch (RefusedException _) {
                // The provider judges this form, and a repeat must then match it byte for byte.
            }
        }
        Inspection.super.digest(body, digest);
    }
}
