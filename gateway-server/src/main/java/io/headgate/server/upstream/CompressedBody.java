package io.headgate.server.upstream;

import io.headgate.server.request.Compression;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.handler.codec.compression.Decompressor;
import io.netty.handler.codec.compression.JdkZlibDecompressor;
import io.netty.handler.codec.compression.ZlibWrapper;
import io.netty.handler.codec.compression.ZstdDecompressor;
import io.netty.handler.codec.http.HttpContent;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.LastHttpContent;
import java.util.ArrayDeque;
import java.util.Locale;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/** One reply's body, kept compressed until its pieces are asked for. Its owner must close it. Not thread-safe. */
final class CompressedBody {
    /** The size of Netty's zstd pieces too. */
    static final int PIECE_BYTES = 64 << 10;

    private final Decompressor decompressor;
    private final int maxWindowBytes;

    /** One round of reads, since the owner stops reading until {@link #nextPiece} has run dry. */
    private final Queue<ByteBuf> input = new ArrayDeque<>();

    private int windowBytes;
    private boolean isEmpty = true;
    private boolean hasArrived;

    private CompressedBody(Decompressor decompressor, int maxWindowBytes) {
        this.decompressor = decompressor;
        this.maxWindowBytes = maxWindowBytes;
    }

    /** Makes the headers describe the inflated body. Null, with no change, unless they name a known coding. */
    static @Nullable CompressedBody announcedBy(HttpHeaders headers, ByteBufAllocator allocator) {
        String coding = headers.get(HttpHeaderNames.CONTENT_ENCODING);
        if (coding == null) {
            return null;
        }
        CompressedBody body = switch (coding.toLowerCase(Locale.ROOT)) {
            case "gzip", "x-gzip" -> zlib(ZlibWrapper.GZIP, allocator);
            case "deflate", "x-deflate" -> zlib(ZlibWrapper.ZLIB_OR_NONE, allocator);
            case "zstd" -> zstd(allocator);
            default -> null;
        };
        if (body != null) {
            headers.remove(HttpHeaderNames.CONTENT_ENCODING).remove(HttpHeaderNames.CONTENT_LENGTH);
        }
        return body;
    }

    /** Its window of 32 KB is less than a read, and is not counted. */
    private static CompressedBody zlib(ZlibWrapper wrapper, ByteBufAllocator allocator) {
        return new CompressedBody(
                JdkZlibDecompressor.builder()
                        .wrapper(wrapper)
                        .decompressConcatenated(true)
                        .maxAllocation(PIECE_BYTES)
                        .build(allocator),
                0);
    }

    private static CompressedBody zstd(ByteBufAllocator allocator) {
        int windowLog = Compression.ZSTD_MAX_WINDOW_LOG;
        return new CompressedBody(
                ZstdDecompressor.builder().maxWindowLog(windowLog).build(allocator), 1 << windowLog);
    }

    /** The caller still owns {@code content}. */
    void add(HttpContent content) {
        if (content.content().isReadable()) {
            isEmpty = false;
            input.add(content.content().retain());
        }
        hasArrived = content instanceof LastHttpContent;
    }

    /** Whether its last compressed byte has been added. */
    boolean hasArrived() {
        return hasArrived;
    }

    /** The caller owns the piece, which may be empty. Null when all that was added has been inflated. */
    @Nullable
    ByteBuf nextPiece() {
        while (decompressor.status() == Decompressor.Status.NEED_INPUT) {
            if (!input.isEmpty()) {
                decompressor.addInput(input.remove());
            } else if (hasArrived && !isEmpty) {
                decompressor.endOfInput();
            } else {
                return null;
            }
        }
        if (decompressor.status() == Decompressor.Status.COMPLETE) {
            dropInput();
            return null;
        }
        ByteBuf piece = decompressor.takeOutput();
        windowBytes = Math.min(maxWindowBytes, windowBytes + piece.readableBytes());
        return piece;
    }

    /** The most of its output that the decompressor may be keeping. A window takes memory only as it fills. */
    int windowBytes() {
        return windowBytes;
    }

    void close() {
        dropInput();
        decompressor.close();
    }

    private void dropInput() {
        input.forEach(ByteBuf::release);
        input.clear();
    }
}
