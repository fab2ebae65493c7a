package io.headgate.server.proxy;

import io.headgate.core.call.Usage;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import java.io.ByteArrayOutputStream;
import java.time.Duration;

/** Collects an error response, so that it can be classed and, if no other attempt follows, passed on. */
final class ErrorRelay implements Relay {
    private static final int MAX_BYTES = 256 << 10;

    /** An error body comes with its headers. The status alone is enough to act on if it does not. */
    private static final Duration TIMEOUT = Duration.ofSeconds(5);

    private final Attempt attempt;
    private final ProviderHead head;
    private final ByteArrayOutputStream body = new ByteArrayOutputStream();

    ErrorRelay(Attempt attempt, ProviderHead head) {
        this.attempt = attempt;
        this.head = head;
        attempt.expireIn(TIMEOUT);
    }

    @Override
    public void content(ByteBuf content) {
        int count = Math.min(content.readableBytes(), MAX_BYTES - body.size());
        body.writeBytes(ByteBufUtil.getBytes(content, content.readerIndex(), count));
        if (body.size() == MAX_BYTES) {
            end();
        }
    }

    @Override
    public void end() {
        attempt.fail(attempt.errorIn(head, body.toByteArray()));
    }

    @Override
    public void cutOff(ProviderError error) {
        end();
    }

    @Override
    public Usage usageSoFar() {
        return Usage.NONE;
    }
}
