package io.headgate.server.proxy;

import static io.headgate.server.wire.TextSize.BYTES_PER_TOKEN;

import io.headgate.core.call.Usage;
import io.headgate.core.provider.Api;
import io.headgate.core.provider.Failure;
import io.headgate.server.reply.ErrorReports;
import io.headgate.server.reply.UsageTally;
import io.headgate.server.wire.Json;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.handler.codec.http.HttpHeaderNames;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * Relays a successful reply that is no event stream. JSON is held until it is whole, so that a reply that breaks off or
 * hides an error can still be retried. Audio, files and very large JSON flow through as they arrive.
 */
final class BodyRelay implements Relay {
    private static final int MAX_HELD_BYTES = 256 << 10;

    /** Usage stands at the end of nearly every reply, at most a few small fields before the last brace. */
    private static final int TAIL_BYTES = 4 << 10;

    /** About what a reply's ids, model name and field names take. */
    private static final int ENVELOPE_BYTES = 250;

    private final Attempt attempt;
    private final ProviderHead head;
    private final StateRecorder state;
    private final ClientReply reply;
    private final Api api;
    private final UsageTally tally;
    private final boolean json;

    /** All of the body until it is committed, and its tail afterwards. */
    private ByteBuf held = Unpooled.EMPTY_BUFFER;

    private long totalBytes;
    private boolean committed;

    BodyRelay(Attempt attempt, ProviderHead head, StateRecorder state) {
        this.attempt = attempt;
        this.head = head;
        this.state = state;
        reply = attempt.reply;
        api = attempt.plan.spec().api();
        tally = new UsageTally(api);
        json = head.isJson() || api.metering() == Api.Metering.GENERATION || api.metering() == Api.Metering.INPUT;
        // Not renewed while the body is held, since some providers pad a queued call with blank lines.
        attempt.expireIn(attempt.plan.spec().streamed() ? attempt.timeouts.firstToken() : attempt.timeouts.firstByte());
    }

    @Override
    public void content(ByteBuf content) {
        totalBytes += content.readableBytes();
        if (!committed && json && totalBytes <= MAX_HELD_BYTES && attempt.allowance.hold((int) totalBytes)) {
            hold(content, content.readableBytes());
            return;
        }
        if (!committed && !commit(declaredLength(), held.isReadable() ? held : content)) {
            return;
        }
        reply.append(content);
        attempt.expireIn(attempt.timeouts.idle());
        if (json) {
            hold(content, Math.min(content.readableBytes(), TAIL_BYTES));
            held.skipBytes(Math.max(0, held.readableBytes() - TAIL_BYTES))
                    .discardReadBytes()
                    .capacity(2 * TAIL_BYTES);
            attempt.allowance.hold(0);
        }
    }

    private void hold(ByteBuf content, int lastBytes) {
        if (held.capacity() == 0) {
            held = content.alloc().heapBuffer(lastBytes);
        }
        held.writeBytes(content, content.writerIndex() - lastBytes, lastBytes);
    }

    private long declaredLength() {
        String length = head.headers().get(HttpHeaderNames.CONTENT_LENGTH);
        return length == null ? ClientReply.UNKNOWN_LENGTH : Long.parseLong(length);
    }

    /** Returns false when the attempt failed instead. */
    private boolean commit(long contentLength, ByteBuf opening) {
        if (reply.hasBegun()) {
            attempt.fail(ProviderError.of(Failure.Kind.SERVER_ERROR, "it answered a streamed call with no stream."));
            return false;
        }
        committed = true;
        attempt.commit();
        boolean whole = held.readableBytes() == totalBytes;
        state.read(opening, whole);
        if (!whole) {
            readUsage();
        }
        reply.begin(head.status(), head.headers(), contentLength);
        reply.append(held);
        return true;
    }

    private boolean readUsage() {
        if (!held.isReadable()) {
            return false;
        }
        int start = heldEnd() - held.readableBytes();
        return tally.readLast(held.array(), tailStart(), heldEnd())
                || (start < tailStart() && tally.readLast(held.array(), start, heldEnd()));
    }

    private int tailStart() {
        return heldEnd() - Math.min(held.readableBytes(), TAIL_BYTES);
    }

    private int heldEnd() {
        return held.arrayOffset() + held.writerIndex();
    }

    @Override
    public void end() {
        boolean hasUsage = json && readUsage();
        if (!committed) {
            ProviderError hidden = mayHideError(hasUsage) ? hiddenError() : null;
            if (hidden != null) {
                attempt.fail(hidden);
                return;
            }
            if (!commit(totalBytes, held)) {
                return;
            }
        }
        Usage usage = usage(true);
        state.completed(usage);
        attempt.complete(usage);
    }

    /**
     * Some providers answer 200 as soon as they take a call, and put its failure in the body. Output that was paid for
     * goes to the caller all the same.
     */
    private boolean mayHideError(boolean hasUsage) {
        return json
                && api.metering() != Api.Metering.NONE
                && !tally.reportsOutput()
                && (!hasUsage || ErrorReports.mayBeIn(held.array(), tailStart(), heldEnd()));
    }

    private @Nullable ProviderError hiddenError() {
        byte[] bytes = ByteBufUtil.getBytes(held);
        JsonNode body = Json.tree(bytes);
        if (body.isMissingNode() && (head.isJson() || !attempt.plan.spec().streamed())) {
            return ProviderError.of(Failure.Kind.SERVER_ERROR, "its reply is not valid JSON; check its base_url.");
        }
        if (!ErrorReports.isIn(body)) {
            return null;
        }
        ProviderError error = attempt.errorIn(head, bytes);
        boolean ordinaryFailedResponse = api == Api.RESPONSES && error.failure().kind() == Failure.Kind.CALLER_FAULT;
        return ordinaryFailedResponse ? null : error;
    }

    @Override
    public void cutOff(ProviderError error) {
        if (committed) {
            attempt.breakOff(error, usageSoFar());
        } else {
            attempt.fail(error);
        }
    }

    @Override
    public Usage usageSoFar() {
        return usage(false);
    }

    private Usage usage(boolean whole) {
        long estimatedOutput = Math.max(0, totalBytes - ENVELOPE_BYTES) / BYTES_PER_TOKEN;
        return tally.usage(attempt.plan.spec().size().promptTokens(), estimatedOutput, whole);
    }

    @Override
    public void release() {
        held.release();
        held = Unpooled.EMPTY_BUFFER;
    }
}
