package io.headgate.admin.traffic;

import java.util.Arrays;

/**
 * Sets the output caps of recent calls against what they generated. Old calls fade, so that advice goes away once it
 * has been taken. Its own monitor guards it.
 */
final class OutputCaps {
    private static final int HALVED_AT_CALLS = 512;
    private static final int SMALLEST_CAP_LOG2 = 6;
    private static final int CAP_SIZES = 16;
    private static final double COVERED = 0.99;

    /** {@code enoughCap} is a power of two that leaves a quarter to spare for 99% of the calls. */
    record Summary(int calls, long meanCap, long meanOutput, long enoughCap) {}

    private final int[] callsByEnoughCap = new int[CAP_SIZES];
    private int calls;
    private double meanCap;
    private double meanOutput;

    synchronized void add(long cap, long outputTokens) {
        if (calls == HALVED_AT_CALLS) {
            Arrays.setAll(callsByEnoughCap, size -> callsByEnoughCap[size] / 2);
            calls = Arrays.stream(callsByEnoughCap).sum();
        }
        int log2 = Long.SIZE - Long.numberOfLeadingZeros(outputTokens + outputTokens / 4);
        callsByEnoughCap[Math.clamp(log2 - SMALLEST_CAP_LOG2, 0, CAP_SIZES - 1)]++;
        calls++;
        meanCap += ((double) cap - meanCap) / calls;
        meanOutput += ((double) outputTokens - meanOutput) / calls;
    }

    synchronized Summary summary() {
        int size = 0;
        for (int covered = callsByEnoughCap[0]; covered < COVERED * calls; covered += callsByEnoughCap[size]) {
            size++;
        }
        return new Summary(calls, Math.round(meanCap), Math.round(meanOutput), 1L << (SMALLEST_CAP_LOG2 + size));
    }
}
