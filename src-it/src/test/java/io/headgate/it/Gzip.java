package io.headgate.it;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.zip.GZIPOutputStream;

public final class Gzip {
    private Gzip() {}

    /** In and out, each character is one byte, as {@link RawHttp} has it. */
    public static String of(String bytes) throws IOException {
        ByteArrayOutputStream compressed = new ByteArrayOutputStream();
        try (OutputStream out = new GZIPOutputStream(compressed)) {
            out.write(bytes.getBytes(ISO_8859_1));
        }
        return compressed.toString(ISO_8859_1);
    }
}
