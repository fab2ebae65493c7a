package io.headgate.server.request;

import io.headgate.core.provider.Dialect;

/** About how many tokens providers charge for media, which has little to do with the length of its base64. */
final class MediaCost {
    private static final int LOW_DETAIL_IMAGE_TOKENS = 85;

    /** What OpenAI's limiter takes for any image. */
    private static final int OPENAI_IMAGE_TOKENS = 765;

    /** Anthropic scales a large image down to about this. */
    private static final int ANTHROPIC_IMAGE_TOKENS = 1600;

    private static final int AUDIO_TOKENS_PER_SECOND = 10;
    private static final int WAV_BYTES_PER_SECOND = 48_000;
    private static final int MP3_BYTES_PER_SECOND = 16_000;
    private static final int PAGE_TOKENS = 1500;
    private static final int PAGE_BYTES = 100_000;

    /** A scan can be huge for its pages, and a wild guess could refuse a call that fits. */
    private static final int MOST_PAGES_ASSUMED = 16;

    private MediaCost() {}

    static long image(Dialect dialect, boolean lowDetail) {
        if (dialect == Dialect.ANTHROPIC) {
            return ANTHROPIC_IMAGE_TOKENS;
        }
        return lowDetail ? LOW_DETAIL_IMAGE_TOKENS : OPENAI_IMAGE_TOKENS;
    }

    static long audio(long base64Bytes, boolean compressed) {
        long seconds = 1 + decoded(base64Bytes) / (compressed ? MP3_BYTES_PER_SECOND : WAV_BYTES_PER_SECOND);
        return seconds * AUDIO_TOKENS_PER_SECOND;
    }

    static long document(long base64Bytes) {
        return PAGE_TOKENS * Math.min(1 + decoded(base64Bytes) / PAGE_BYTES, MOST_PAGES_ASSUMED);
    }

    private static long decoded(long base64Bytes) {
        return base64Bytes / 4 * 3;
    }
}
