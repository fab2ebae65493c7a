package io.headgate.server.config;

import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;

/**
 * The form in which client keys are kept and looked up. Comparing hashes tells a caller who times the comparison
 * nothing about the key. Keys are long and random, so a slow, salted hash would add only cost.
 */
public final class KeyHash {
    private static final ThreadLocal<MessageDigest> SHA_256 = ThreadLocal.withInitial(KeyHash::newDigest);

    private KeyHash() {}

    /** The SHA-256 of the key's UTF-8 bytes, in lower-case hex. */
    public static String hex(String key) {
        return HexFormat.of().formatHex(SHA_256.get().digest(key.getBytes(StandardCharsets.UTF_8)));
    }

    private static MessageDigest newDigest() {
        try {
            return MessageDigest.getInstance("SHA-256");
        } catch (NoSuchAlgorithmException impossible) {
            throw new IllegalStateException("every JDK has SHA-256", impossible);
        }
    }
}
