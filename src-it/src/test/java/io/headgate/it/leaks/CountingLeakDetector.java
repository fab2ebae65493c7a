package io.headgate.it.leaks;

import io.netty.buffer.ByteBuf;
import io.netty.util.LeakPresenceDetector;
import io.netty.util.ResourceLeakDetector;
import io.netty.util.ResourceLeakTracker;

/** Keeps {@link OpenBuffers}' count, beside Netty's reports of where a leak was made. Netty makes it by reflection. */
public final class CountingLeakDetector<T> extends ResourceLeakDetector<T> {
    /** It tracks all but Netty's own constants, which are never released. */
    private final LeakPresenceDetector<T> presence;

    public CountingLeakDetector(Class<?> resourceType, int samplingInterval) {
        super(resourceType, samplingInterval);
        presence = new LeakPresenceDetector<>(resourceType);
    }

    public CountingLeakDetector(Class<?> resourceType, int samplingInterval, long unusedMaxActive) {
        this(resourceType, samplingInterval);
    }

    @Override
    public ResourceLeakTracker<T> track(T resource) {
        if (!(resource instanceof ByteBuf)) {
            return super.track(resource);
        }
        ResourceLeakTracker<T> counted = presence.track(resource);
        if (counted == null) {
            return null;
        }
        OpenBuffers.add(1);
        return new Tracker<>(counted, super.track(resource));
    }

    /** {@code traced} is null for a buffer that Netty's sampling passes over. */
    private record Tracker<T>(ResourceLeakTracker<T> counted, ResourceLeakTracker<T> traced)
            implements ResourceLeakTracker<T> {
        @Override
        public void record() {}

        @Override
        public void record(Object hint) {}

        @Override
        public boolean close(T resource) {
            if (traced != null) {
                traced.close(resource);
            }
            boolean first = counted.close(resource);
            if (first) {
                OpenBuffers.add(-1);
            }
            return first;
        }
    }
}
