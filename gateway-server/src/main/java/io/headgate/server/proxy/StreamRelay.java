package io.headgate.server.proxy;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.headgate.core.call.CallRecord.Ending;
import io.headgate.core.call.Usage;
import io.headgate.core.provider.Failure;
import io.headgate.server.reply.EventScanner;
import io.headgate.server.reply.StreamReader;
import io.headgate.server.request.Refusal;
import io.headgate.server.wire.Bytes;
import io.headgate.server.wire.Json;
import io.netty.buffer.ByteBuf;
import java.io.ByteArrayOutputStream;
import java.time.Duration;
import java.util.Arrays;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Relays an event stream, whole events only. The status and the opening events are held until the first content, since
 * providers throttle inside a 200 and until then another channel can still take over unseen.
 */
final class StreamRelay implements Relay, EventScanner.Sink {
    /** An event can carry a whole image, or a whole response again. */
    static final int MAX_EVENT_BYTES = 32 << 20;

    /** A read larger than this is a burst, whose middle may go unread. */
    private static final int BURST_BYTES = 4 << 10;

    /** With the two events that begin before it, enough for those that close a stream. */
    private static final int ALWAYS_READ_BYTES = 512;

    private static final int MAX_HELD_BYTES = 1 << 20;

    /** A reasoning model can think for minutes, and clients and load balancers give up on missing headers. */
    private static final Duration LONGEST_HOLD = Duration.ofSeconds(20);

    /** An operator who sets a first-token timeout this short wants a failover, which needs the hold. */
    private static final Duration SHORT_FIRST_TOKEN_TIMEOUT = Duration.ofMinutes(2);

    /** For what may follow the terminal event or an error: a second error event, or the end of the response. */
    private static final Duration EPILOGUE = Duration.ofSeconds(2);

    private final Attempt attempt;
    private final ProviderHead head;
    private final StateRecorder state;
    private final ClientReply reply;
    private final StreamReader reader;
    private final EventScanner scanner = new EventScanner(this);
    private final boolean hidesUsageChunk;
    private @Nullable ByteArrayOutputStream held = new ByteArrayOutputStream(0);
    private @Nullable ProviderError reported;
    private boolean holdIsTimed;
    private boolean progressed;
    private boolean inEpilogue;

    StreamRelay(Attempt attempt, ProviderHead head, StateRecorder state) {
        this.attempt = attempt;
        this.head = head;
        this.state = state;
        reply = attempt.reply;
        reader = StreamReader.of(attempt.plan.spec().api(), state);
        hidesUsageChunk =
                attempt.plan.addsUsageOption(attempt.destination.channel().profile());
        Duration firstToken = attempt.timeouts.firstToken();
        holdIsTimed = firstToken.compareTo(SHORT_FIRST_TOKEN_TIMEOUT) > 0;
        attempt.expireIn(holdIsTimed ? LONGEST_HOLD : firstToken);
    }

    @Override
    public void content(ByteBuf content) {
        int at = content.readerIndex();
        int end = content.writerIndex();
        reply.expect(Math.min(end - at, BURST_BYTES));
        while (end - at > BURST_BYTES && !attempt.isSettled()) {
            at = scanUntil(this::maySkip, content, at, end);
            int mustRead = reader.firstUnskippable(content, at, Math.max(at, end - ALWAYS_READ_BYTES));
            at = scan(content, skip(content, at, mustRead), Math.min(end, mustRead + BURST_BYTES));
        }
        scan(content, at, end);
        if (!attempt.isSettled()
                && !attempt.allowance.hold(scanner.unfinishedBytes() + (held == null ? 0 : held.size()))) {
            attempt.interrupt(Refusal.busy("memory_full", "The gateway holds as many large events as it may."));
        }
    }

    private int scan(ByteBuf content, int from, int to) {
        return scanUntil(() -> false, content, from, to);
    }

    /** Returns where it stopped. */
    private int scanUntil(BooleanSupplier enough, ByteBuf content, int from, int to) {
        byte[] window = Bytes.scratch();
        int at = from;
        while (at < to && !attempt.isSettled() && !enough.getAsBoolean()) {
            int count = Math.min(BURST_BYTES, to - at);
            content.getBytes(at, window, 0, count);
            at += scanner.feedUntil(enough, window, count);
            if (scanner.unfinishedBytes() > MAX_EVENT_BYTES) {
                cutOff(ProviderError.of(
                        Failure.Kind.SERVER_ERROR, "it sent an event larger than " + MAX_EVENT_BYTES + " bytes."));
            }
        }
        return at;
    }

    private boolean maySkip() {
        return held == null
                && reported == null
                && scanner.unfinishedBytes() == 0
                && !attempt.isSettled()
                && reader.maySkip();
    }

    /** Relays the whole events in the middle of a burst without reading them. Returns where reading goes on. */
    private int skip(ByteBuf content, int from, int to) {
        int last = maySkip() ? EventScanner.lastBoundary(content, from, to) : -1;
        // One event further back, since an error can stand before a terminal event of any size.
        int boundary = last < 0 ? last : EventScanner.lastBoundary(content, from, last - 1);
        if (boundary < 0) {
            return from;
        }
        reply.append(content.slice(from, boundary - from));
        reader.skipped(boundary - from);
        progressed = true;
        return boundary;
    }

    @Override
    public void event(byte[] bytes, int start, int end) {
        if (attempt.isSettled()) {
            return;
        }
        StreamReader.Kind kind = reader.read(bytes, start, end);
        switch (kind) {
            case CONTENT, END -> {
                if (reported != null && held != null) {
                    attempt.fail(reported);
                    return;
                }
                if (reply.trail.firstTokenNanos < 0) {
                    reply.trail.firstTokenNanos = reply.trail.elapsedNanos();
                }
                progressed = true;
                commit();
                reply.append(bytes, start, end);
            }
            case ERROR -> readError(Arrays.copyOfRange(bytes, start, end));
            case USAGE_ONLY -> {
                if (!hidesUsageChunk) {
                    pass(bytes, start, end);
                }
            }
            case FILLER -> pass(bytes, start, end);
            case COMMENT -> {
                if (held == null) {
                    reply.append(bytes, start, end);
                }
            }
        }
    }

    private void pass(byte[] bytes, int start, int end) {
        if (held != null && held.size() + end - start <= MAX_HELD_BYTES) {
            held.write(bytes, start, end - start);
        } else {
            commit();
            reply.append(bytes, start, end);
        }
    }

    private void readError(byte[] event) {
        byte[] data = StreamReader.dataOf(event, 0, event.length);
        ProviderError error = attempt.errorIn(head, data);
        // Azure sends response.failed with no error in it, and the cause in the next event.
        boolean explained = !Json.tree(data).path("response").path("error").isNull();
        reported = explained || reported == null ? error : reported;
        if (held != null && explained && error.failure().kind() != Failure.Kind.CALLER_FAULT) {
            attempt.fail(error);
            return;
        }
        if (explained) {
            commit(); // The caller's own mistake goes to it as the provider put it.
        }
        byte[] masked = attempt.destination.redact(event);
        pass(masked, 0, masked.length);
    }

    private void commit() {
        if (held != null) {
            byte[] opening = held.toByteArray();
            held = null;
            holdIsTimed = false;
            attempt.commit();
            reply.beginEventStream(head.status(), head.headers());
            reply.append(opening);
        }
    }

    @Override
    public void readComplete() {
        if (!inEpilogue && (reader.ended() || reported != null)) {
            inEpilogue = true;
            attempt.expireIn(EPILOGUE);
        } else if (progressed && !inEpilogue) {
            attempt.expireIn(attempt.timeouts.idle());
        }
        progressed = false;
    }

    @Override
    public boolean outlastsTimeout() {
        if (!holdIsTimed || inEpilogue) {
            return false;
        }
        commit();
        reply.flush();
        attempt.expireIn(attempt.timeouts.firstToken().minus(LONGEST_HOLD));
        return true;
    }

    @Override
    public void end() {
        readUnterminatedEvent();
        conclude(
                reader.wholeAtCleanEnd(),
                ProviderError.of(Failure.Kind.CONNECTION_LOST, "its stream ended without the terminal event."));
    }

    /** Some servers leave the blank line off their last event. Half an event is never passed on. */
    private void readUnterminatedEvent() {
        byte[] rest = scanner.unfinished();
        if (rest.length > 0 && !reader.ended()) {
            byte[] data = StreamReader.dataOf(rest, 0, rest.length);
            if (Json.tree(data).isObject() || new String(data, UTF_8).equals("[DONE]")) {
                byte[] closing = Bytes.ascii(rest[rest.length - 1] == '\n' ? "\n" : "\n\n");
                scanner.feed(closing, closing.length);
            }
        }
    }

    @Override
    public void cutOff(ProviderError error) {
        conclude(reader.ended(), error);
    }

    private void conclude(boolean whole, ProviderError otherwise) {
        if (attempt.isSettled()) {
            return;
        }
        if (whole && reported == null) {
            commit();
            Usage usage = reader.usage(promptTokens(), true);
            state.completed(usage);
            attempt.complete(usage);
        } else if (held != null) {
            attempt.fail(requireNonNullElse(reported, otherwise));
        } else if (reported == null) {
            attempt.breakOff(otherwise, usageSoFar());
        } else {
            // The client has the provider's own error event.
            attempt.endInFailure(reported.failure(), usageSoFar());
            reply.trail.reason = "provider_broke_off";
            if (reader.ended()) {
                reply.end(Ending.ABORTED);
            } else {
                reply.abort(Ending.ABORTED);
            }
        }
    }

    @Override
    public boolean isAnswered() {
        return reader.ended() && held == null;
    }

    @Override
    public Usage usageSoFar() {
        return reader.usage(promptTokens(), false);
    }

    private long promptTokens() {
        return attempt.plan.spec().size().promptTokens();
    }
}
