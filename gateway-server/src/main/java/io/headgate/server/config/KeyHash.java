package io.headgate.server.config;

import io.headgate.server.memory.Sha256;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.HexFormat;

/**
 * The SHA-256 of a client key's UTF-8 bytes, which is how keys are kept and looked up. Comparing hashes tells a caller
 * who times the comparison nothing about the key. Keys are long and random, so a slow, salted hash would add only cost.
 */
public record KeyHash(long first, long second, long third, long fourth) {
    public static KeyHash of(String key) {
        return read(digest(key));
    }

    /** Reads what {@link #hex} gives. */
    public static KeyHash parse(String hex) {
        return read(HexFormat.of().parseHex(hex));
    }

    /** The hash as the config has it. */
    public static String hex(String key) {
        return HexFormat.of().formatHex(digest(key));
    }

    private static byte[] digest(String key) {
        return Sha256.digest().digest(key.getBytes(StandardCharsets.UTF_8));
    }

    private static KeyHash read(byte[] digest) {
        ByteBuffer words = ByteBuffer.wrap(digest);
        return new KeyHash(words.getLong(), words.getLong(), words.getLong(), words.getLong());
    }
}
