package io.headgate.sim.engine;

import java.util.PriorityQueue;

/** Time that jumps from one event to the next. Events of one instant run in the order they were scheduled. */
public final class VirtualClock {
    private record Event(long atNanos, long sequence, Runnable action) implements Comparable<Event> {
        @Override
        public int compareTo(Event other) {
            return atNanos != other.atNanos
                    ? Long.compare(atNanos, other.atNanos)
                    : Long.compare(sequence, other.sequence);
        }
    }

    private final PriorityQueue<Event> events = new PriorityQueue<>();
    private long now;
    private long scheduled;

    public long now() {
        return now;
    }

    /** A time that has passed means now. */
    public void at(long nanos, Runnable action) {
        events.add(new Event(Math.max(nanos, now), scheduled++, action));
    }

    public void after(long delayNanos, Runnable action) {
        at(now + delayNanos, action);
    }

    /** Runs the next event. Returns false when there is none. */
    boolean step() {
        Event event = events.poll();
        if (event == null) {
            return false;
        }
        now = event.atNanos();
        event.action().run();
        return true;
    }
}
