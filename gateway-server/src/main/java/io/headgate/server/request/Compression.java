package io.headgate.server.request;

import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import io.netty.buffer.ByteBufInputStream;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.io.InputStream;
import java.util.Locale;
import java.util.zip.GZIPInputStream;
import org.jspecify.annotations.Nullable;

/** A request body's Content-Encoding. */
public enum Compression {
    NONE,
    GZIP,
    ZSTD;

    private static final int STEP_BYTES = 32 << 10;

    /** 8 MB, the most that HTTP allows (RFC 9659). The decoder would allocate whatever window a frame asks for. */
    public static final int ZSTD_MAX_WINDOW_LOG = 23;

    public static Compression of(@Nullable String contentEncoding) throws RefusedException {
        if (contentEncoding == null) {
            return NONE;
        }
        return switch (contentEncoding.toLowerCase(Locale.ROOT)) {
            case "", "identity" -> NONE;
            case "gzip", "x-gzip" -> GZIP;
            case "zstd" -> ZSTD;
            default ->
                throw new RefusedException(Refusal.permanent(
                        415,
                        "unsupported_encoding",
                        "Content-Encoding " + Refusal.quote(contentEncoding) + " is not supported; use gzip or zstd."));
        };
    }

    /** Takes ownership of {@code body}; the caller owns the result. */
    public BodyBuffer decode(BodyBuffer body) throws RefusedException {
        if (this == NONE) {
            return body;
        }
        BodyBuffer plain = body.sibling();
        boolean decoded = false;
        try (InputStream in = open(new ByteBufInputStream(body.bytes().duplicate()))) {
            byte[] step = new byte[STEP_BYTES];
            for (int count = in.read(step); count >= 0; count = in.read(step)) {
                plain.append(Unpooled.wrappedBuffer(step).writerIndex(count));
            }
            decoded = true;
            return plain;
        } catch (IOException e) {
            String form =
                    this == GZIP ? "gzip" : "zstd with a window of up to " + (1 << ZSTD_MAX_WINDOW_LOG) + " bytes";
            throw RefusedException.badRequest("The request body is not valid " + form + ": " + e.getMessage());
        } finally {
            body.release();
            if (!decoded) {
                plain.release();
            }
        }
    }

    /** The JDK's stream recurses once for each empty member in a row, until the stack overflows. */
    private static final class Gunzip extends GZIPInputStream {
        private static final int MAX_EMPTY_MEMBERS = 64;

        private int depth;

        Gunzip(InputStream compressed) throws IOException {
            super(compressed, STEP_BYTES);
        }

        @Override
        public int read(byte[] into, int offset, int length) throws IOException {
            if (++depth > MAX_EMPTY_MEMBERS) {
                throw new IOException("too many empty members");
            }
            int count = super.read(into, offset, length);
            depth--;
            return count;
        }
    }

    private InputStream open(InputStream compressed) throws IOException {
        return this == GZIP
                ? new Gunzip(compressed)
                : new ZstdInputStreamNoFinalizer(compressed).setLongMax(ZSTD_MAX_WINDOW_LOG);
    }
}
