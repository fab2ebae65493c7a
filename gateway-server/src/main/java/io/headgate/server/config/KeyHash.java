package io.headgate.server.config;

import io.headgate.server.memory.Sha256;
import java.nio.charset.StandardCharsets;
import java.util.HexFormat;

/**
 * The form in which client keys are kept and looked up. Comparing hashes tells a caller who times the comparison
 * nothing about the key. Keys are long and random, so a slow, salted hash would add only cost.
 */
public final class KeyHash {
    private KeyHash() {}

    /** The SHA-256 of the key's UTF-8 bytes, in lower-case hex. */
    public static String hex(String key) {
        return HexFormat.of().formatHex(Sha256.digest().digest(key.getBytes(StandardCharsets.UTF_8)));
    }
}
