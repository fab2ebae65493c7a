package io.headgate.server.upstream;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.handler.codec.http.HttpContent;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Hands one compressed body to its listener as fast as that takes it, and decides meanwhile whether the connection
 * reads. The connection's event loop owns it.
 */
final class Inflation {
    private final Channel channel;
    private final CompressedBody body;
    private final ResponseListener listener;
    private final Runnable whole;
    private final Consumer<Break> broken;
    private boolean paused;
    private boolean turnIsScheduled;
    private boolean closed;
    private @Nullable Break laterBreak;

    /** Takes ownership of {@code body}. Unless it is closed first, it closes itself and calls one of the last two. */
    Inflation(Channel channel, CompressedBody body, ResponseListener listener, Runnable whole, Consumer<Break> broken) {
        this.channel = channel;
        this.body = body;
        this.listener = listener;
        this.whole = whole;
        this.broken = broken;
    }

    boolean expectsMore() {
        return !body.hasArrived() && laterBreak == null;
    }

    /** The caller still owns {@code content}. */
    void add(HttpContent content) {
        body.add(content);
    }

    /** The listener hears of it after the bytes that came before it, and not at all if those are the whole body. */
    void breakLater(Break cause) {
        if (laterBreak == null) {
            laterBreak = cause;
        }
        scheduleTurn();
    }

    void pause() {
        paused = true;
        readIf(false);
    }

    void resume() {
        paused = false;
        scheduleTurn();
    }

    /** Delivers about as much as a plain read would, so that a pause holds the rest back in its compressed form. */
    void takeTurn() {
        if (closed) {
            return;
        }
        if (paused) {
            readIf(false);
            return;
        }
        try {
            finishTurn(deliverPieces());
        } catch (RuntimeException | OutOfMemoryError _) {
            // A scheduled task would swallow it, and the call would hang.
            close();
            broken.accept(Break.UNDECODABLE);
        }
    }

    /** Returns whether the body ran dry. */
    private boolean deliverPieces() {
        for (int bytes = 0; bytes < CompressedBody.PIECE_BYTES && !closed; ) {
            ByteBuf piece = body.nextPiece();
            if (piece == null) {
                return true;
            }
            try {
                bytes += piece.readableBytes();
                listener.onWindow(body.windowBytes());
                if (!closed && piece.isReadable()) {
                    listener.onContent(piece);
                }
            } finally {
                piece.release();
            }
        }
        return false;
    }

    private void finishTurn(boolean ranDry) {
        if (ranDry && body.hasArrived()) {
            close();
            whole.run();
        } else if (ranDry && laterBreak != null) {
            close();
            broken.accept(laterBreak);
        } else if (!closed) {
            listener.onReadComplete();
        }
        if (!closed && !paused) {
            readIf(ranDry);
            if (!ranDry) {
                scheduleTurn();
            }
        }
    }

    /** After the body it always reads, so that a close or stray bytes are seen before the connection is reused. */
    private void readIf(boolean needsInput) {
        channel.config().setAutoRead(needsInput || body.hasArrived());
    }

    /** Unlike a plain task, a scheduled one lets the loop's other sockets have their turn first. */
    private void scheduleTurn() {
        if (!turnIsScheduled) {
            turnIsScheduled = true;
            channel.eventLoop().schedule(this::takeScheduledTurn, 0, SECONDS);
        }
    }

    private void takeScheduledTurn() {
        turnIsScheduled = false;
        takeTurn();
    }

    void close() {
        if (!closed) {
            closed = true;
            body.close();
        }
    }
}
