package io.headgate.core.budget;

/** A budget that holds each charge for a fixed time. A floor in it is quota lost. */
public interface SlidingWindow {
    double seconds();

    /** What will come back in that time. */
    double refillWithin(double seconds, long now);
}
