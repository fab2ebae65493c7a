package io.headgate.server.request;

import io.headgate.server.wire.Bytes;
import java.util.Arrays;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** The keys and values in a prompt that mean something to the gateway. Each is spelled as its name, in lower case. */
enum Word {
    /** The empty string, or no string at all. */
    NONE,
    OTHER,

    TYPE,
    ROLE,
    USER,
    ASSISTANT,
    TEXT,
    INPUT,
    PARAMETERS,

    ID,
    FILE_ID,
    FILE_IDS,
    VECTOR_STORE_IDS,
    ENCRYPTED_CONTENT,
    ITEM_REFERENCE,
    REASONING,

    URL,
    DATA,
    FILE_DATA,
    RESULT,
    DETAIL,
    LOW,
    FORMAT,
    WAV,
    IMAGE,
    IMAGE_URL,
    INPUT_IMAGE,
    COMPUTER_SCREENSHOT,
    IMAGE_GENERATION_CALL,
    INPUT_AUDIO,
    AUDIO_URL,
    FILE,
    INPUT_FILE,
    DOCUMENT,
    VIDEO_URL,

    MEDIA_TYPE,
    STATUS,
    CALL_ID,
    TOOL_CALL_ID,
    TOOL_USE_ID,
    SIGNATURE;

    static final int MAX_LENGTH =
            Arrays.stream(values()).mapToInt(word -> word.length).max().orElseThrow();

    private static final int SLOT_BITS = 9;
    /** Open addressing, so that a word is looked up where it lies, with no string made of it. */
    private static final @Nullable Word[] SLOTS = new Word[(1 << SLOT_BITS) + values().length];

    static {
        for (Word word : values()) {
            int slot = slotOf(word.head, word.spelling.length);
            while (SLOTS[slot] != null) {
                slot++;
            }
            SLOTS[slot] = word;
        }
    }

    @SuppressWarnings("ImmutableEnumChecker") // Never written to.
    private final byte[] spelling = Bytes.ascii(name().equals("NONE") ? "" : name().toLowerCase(Locale.ROOT));

    private final int length = spelling.length;
    private final long head = headOf(Arrays.copyOf(spelling, Long.BYTES), 0, spelling.length);

    /** Eight bytes must be readable at {@code from}, whatever the length. */
    static Word spelled(byte[] bytes, int from, int length) {
        long head = headOf(bytes, from, length);
        Word word;
        for (int slot = slotOf(head, length); (word = SLOTS[slot]) != null; slot++) {
            if (word.head == head && word.length == length && word.endsLike(bytes, from)) {
                return word;
            }
        }
        return OTHER;
    }

    private boolean endsLike(byte[] bytes, int from) {
        for (int at = Long.BYTES; at < length; at++) {
            if (bytes[from + at] != spelling[at]) {
                return false;
            }
        }
        return true;
    }

    private static long headOf(byte[] bytes, int from, int length) {
        long word = Bytes.wordAt(bytes, from);
        return length >= Long.BYTES ? word : word & ~(-1L << (length * Byte.SIZE));
    }

    private static int slotOf(long head, int length) {
        return (int) (((head + length) * 0x9e3779b97f4a7c15L) >>> (Long.SIZE - SLOT_BITS));
    }
}
