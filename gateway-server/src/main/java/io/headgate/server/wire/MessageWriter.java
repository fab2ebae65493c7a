package io.headgate.server.wire;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.Objects.requireNonNullElse;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/**
 * Frames one HTTP/1.1 message. Bytes gather until the next flush, so that a small answer, or all the events of one
 * read, leave in one write. Its owner must take and send its last bytes. Not thread-safe.
 */
public final class MessageWriter {
    /** A smaller piece is copied, since sharing it would keep the whole buffer of its read alive. */
    static final int SHARED_PIECE_BYTES = 16 << 10;

    private static final byte[] LAST_CHUNK = Bytes.ascii("0\r\n\r\n");
    private static final int CRLF = '\r' << 8 | '\n';
    private static final int SIZE_LINE_BYTES = Long.BYTES + 2;
    private static final int FRAMING_BYTES = SIZE_LINE_BYTES + 2 + LAST_CHUNK.length;

    /** A larger body comes in pieces. */
    private static final int MAX_PRESIZED_BYTES = 256 << 10;

    private final Channel channel;
    private @Nullable ByteBuf unsent;
    private int expectedBytes;
    private int openChunk = -1;
    private boolean chunked;
    private boolean hasUnflushedPiece;

    public MessageWriter(Channel channel) {
        this.channel = channel;
    }

    /** Sizes the next buffer, so that it need not grow step by step when about this much is to be copied. */
    public void expect(long bytes) {
        expectedBytes = bytes <= MAX_PRESIZED_BYTES ? (int) bytes : 0;
    }

    public void begin(HeadWriter head, boolean chunkedBody) {
        chunked = chunkedBody;
        unsent = head.finish(channel.alloc(), expectedBytes + FRAMING_BYTES);
    }

    public void append(byte[] bytes, int start, int end) {
        bodyRoom(end - start).writeBytes(bytes, start, end - start);
    }

    /** The caller still owns {@code bytes}. If they are off the heap, it must not change them. */
    public void append(ByteBuf bytes) {
        int length = bytes.readableBytes();
        if (length < SHARED_PIECE_BYTES || !bytes.isDirect()) {
            bodyRoom(length).writeBytes(bytes, bytes.readerIndex(), length);
            return;
        }
        if (chunked) {
            writeChunkSize(bodyRoom(0), length);
        }
        if (unsent != null) {
            channel.write(unsent);
            unsent = null;
        }
        channel.write(bytes.retainedSlice());
        hasUnflushedPiece = true;
        if (chunked) {
            room(0).writeShort(CRLF);
        }
    }

    public void flush() {
        ByteBuf bytes = take();
        if (hasUnflushedPiece) {
            // At once, or pieces that only wait for the flush would look like a reader that has stopped.
            hasUnflushedPiece = false;
            channel.writeAndFlush(bytes);
        } else if (bytes.isReadable()) {
            Transport.send(channel, bytes);
        } else {
            bytes.release();
        }
    }

    /** As {@link #take}, with the end of the body. */
    public ByteBuf takeLast() {
        if (chunked) {
            closeChunk();
            room(0).writeBytes(LAST_CHUNK);
        }
        return take();
    }

    /** What has not been written to the channel yet. The caller owns it, and must flush even when it is empty. */
    public ByteBuf take() {
        closeChunk();
        ByteBuf bytes = requireNonNullElse(unsent, Unpooled.EMPTY_BUFFER);
        unsent = null;
        expectedBytes = 0;
        return bytes;
    }

    private ByteBuf room(int bytes) {
        if (unsent == null) {
            unsent = channel.alloc().ioBuffer(Math.max(bytes, expectedBytes) + FRAMING_BYTES);
        }
        return unsent;
    }

    private ByteBuf bodyRoom(int bytes) {
        ByteBuf room = room(bytes);
        if (chunked && openChunk < 0) {
            openChunk = room.writerIndex();
            room.writeLong(0).writeShort(CRLF);
        }
        return room;
    }

    private void closeChunk() {
        if (unsent == null || openChunk < 0) {
            return;
        }
        if (unsent.writerIndex() == openChunk + SIZE_LINE_BYTES) {
            unsent.writerIndex(openChunk); // An empty chunk would end the body.
            openChunk = -1;
        } else {
            writeChunkSize(unsent, 0);
            unsent.writeShort(CRLF);
        }
    }

    /** A chunk's size is only known at its end, so it is filled in as eight digits with leading zeros. */
    private void writeChunkSize(ByteBuf start, int bytesToFollow) {
        int size = start.writerIndex() - openChunk - SIZE_LINE_BYTES + bytesToFollow;
        start.setCharSequence(openChunk, HexFormat.of().toHexDigits(size), US_ASCII);
        openChunk = -1;
    }
}
