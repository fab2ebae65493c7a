package io.headgate.server.wire;

/**
 * Recognises JSON keys in raw bytes. A quote inside a string is always escaped, so a match is never part of a prompt or
 * of a model's text.
 */
public final class JsonKeys {
    private JsonKeys() {}

    /** Where the first object under this key opens, or -1. */
    public static int nextObject(byte[] bytes, int from, int to, byte[] quotedKey) {
        for (int brace = from; (brace = Bytes.indexOf(bytes, brace, to, '{')) >= 0; brace++) {
            if (isKey(bytes, from, keyEnd(bytes, from, brace), quotedKey)) {
                return brace;
            }
        }
        return -1;
    }

    /** Where the key of the value at {@code valueOffset} ends, or {@code from} when that value has no key. */
    public static int keyEnd(byte[] bytes, int from, int valueOffset) {
        int colonEnd = skipSpaceBack(bytes, from, valueOffset);
        return colonEnd > from && bytes[colonEnd - 1] == ':' ? skipSpaceBack(bytes, from, colonEnd - 1) : from;
    }

    public static boolean isKey(byte[] bytes, int from, int keyEnd, byte[] quotedKey) {
        int keyStart = keyEnd - quotedKey.length;
        return keyStart > from && Bytes.startsWith(bytes, keyStart, keyEnd, quotedKey) && bytes[keyStart - 1] != '\\';
    }

    private static int skipSpaceBack(byte[] bytes, int from, int offset) {
        int at = offset;
        while (at > from && bytes[at - 1] >= 0 && bytes[at - 1] <= ' ') {
            at--;
        }
        return at;
    }
}
