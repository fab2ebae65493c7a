package io.headgate.server.wire;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.util.AsciiString;
import io.netty.util.concurrent.FastThreadLocal;
import java.util.Arrays;
import tools.jackson.core.io.NumberOutput;

/**
 * Writes an HTTP/1.1 head straight into the buffer that will carry the body, so that a small message is one buffer and
 * one write. One instance a thread, in use from {@link #start} to {@link #finish}.
 */
public final class HeadWriter {
    private static final int MAX_LONG_DIGITS = 20;
    private static final FastThreadLocal<HeadWriter> WRITERS = new FastThreadLocal<>() {
        @Override
        protected HeadWriter initialValue() {
            return new HeadWriter();
        }
    };

    private byte[] bytes = new byte[2048];
    private int length;

    private HeadWriter() {}

    public static HeadWriter start() {
        HeadWriter writer = WRITERS.get();
        writer.length = 0;
        return writer;
    }

    /** Appends text with its control characters replaced, so that no value can end its line. */
    public HeadWriter text(CharSequence text) {
        int count = text.length();
        makeRoom(count);
        if (text instanceof AsciiString name) {
            // Only constants and names that Netty's decoder has validated are AsciiStrings.
            name.copy(0, bytes, length, count);
        } else {
            String string = text.toString();
            for (int i = 0; i < count; i++) {
                char c = string.charAt(i);
                bytes[length + i] = (c < ' ' && c != '\t') || c == 0x7f || c > 0xff ? (byte) '?' : (byte) c;
            }
        }
        length += count;
        return this;
    }

    /** Appends header lines that {@link #toLines} made. */
    public HeadWriter lines(byte[] lines) {
        makeRoom(lines.length);
        System.arraycopy(lines, 0, bytes, length, lines.length);
        length += lines.length;
        return this;
    }

    /** What has been written, for use in many heads. */
    public byte[] toLines() {
        return Arrays.copyOf(bytes, length);
    }

    public HeadWriter endLine() {
        return pair('\r', '\n');
    }

    public HeadWriter header(CharSequence name, CharSequence value) {
        return text(name).pair(':', ' ').text(value).endLine();
    }

    public HeadWriter header(CharSequence name, long value) {
        text(name).pair(':', ' ').makeRoom(MAX_LONG_DIGITS);
        length = NumberOutput.outputLong(value, bytes, length);
        return endLine();
    }

    /** Ends the head. The caller owns the buffer, which has room for {@code bodyBytes} more. */
    public ByteBuf finish(ByteBufAllocator allocator, int bodyBytes) {
        endLine();
        return allocator.ioBuffer(length + bodyBytes).writeBytes(bytes, 0, length);
    }

    private HeadWriter pair(char first, char second) {
        makeRoom(2);
        bytes[length++] = (byte) first;
        bytes[length++] = (byte) second;
        return this;
    }

    private void makeRoom(int count) {
        if (length + count > bytes.length) {
            bytes = Arrays.copyOf(bytes, 2 * (length + count));
        }
    }
}
