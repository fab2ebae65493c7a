package io.headgate.core.budget;

/** How a reported budget gives back what was used. */
enum Shape {
    /** Continuously. */
    BUCKET,
    /** All at once, when the window turns. */
    FIXED_WINDOW,
    /** Each charge one window after it was made. */
    SLIDING_WINDOW
}
