package io.headgate.server.wire;

import io.netty.util.AsciiString;
import io.netty.util.internal.PlatformDependent;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Shares the header names that every message repeats, and with them their hashes and strings. Thread-safe: the names
 * are immutable, so a lost update only costs a copy.
 */
public final class HeaderNames {
    private static final int LONGEST_SHARED = 64;
    private static final @Nullable AsciiString[] RECENT = new AsciiString[1024];

    private HeaderNames() {}

    public static AsciiString of(byte[] line, int start, int length) {
        int slot = PlatformDependent.hashCodeAscii(line, start, length) & (RECENT.length - 1);
        AsciiString recent = RECENT[slot];
        if (recent != null && Arrays.equals(recent.array(), 0, recent.length(), line, start, start + length)) {
            return recent;
        }
        AsciiString name = new AsciiString(line, start, length, true);
        if (length <= LONGEST_SHARED) {
            RECENT[slot] = name;
        }
        return name;
    }
}
