/** Runs the scheduler for the event loops: one lock, the real clock and one timer. */
@NullMarked
package io.headgate.server.admission;

import org.jspecify.annotations.NullMarked;
