package io.headgate.core.budget;

/** A level that refills continuously up to a capacity and may go into debt. The scheduler's lock owns it. */
public final class Bucket {
    private double capacity;
    private double perSecond;
    private double level;
    private long levelNanos;

    /** Starts full. */
    public Bucket(double capacity, double perSecond, long now) {
        this.capacity = capacity;
        this.perSecond = perSecond;
        this.level = capacity;
        this.levelNanos = now;
    }

    public double capacity() {
        return capacity;
    }

    public double perSecond() {
        return perSecond;
    }

    public double level(long now) {
        return Math.min(capacity, level + perSecond * Seconds.of(now - levelNanos));
    }

    /** A negative amount is a refund. */
    public void take(double amount, long now) {
        set(level(now) - amount, now);
    }

    public void set(double newLevel, long now) {
        level = Math.min(capacity, newLevel);
        levelNanos = now;
    }

    /** Changes the limit without minting anything: the level stays, or falls to the new capacity. */
    public void resize(double newCapacity, double newPerSecond, long now) {
        double current = level(now);
        capacity = newCapacity;
        perSecond = newPerSecond;
        set(current, now);
    }

    /** When the bucket will hold {@code amount}, or be full if it cannot hold that much. */
    public long readyAt(double amount, long now) {
        double missing = Math.min(amount, capacity) - level(now);
        return missing <= 1e-6 ? now : now + Seconds.toNanos(missing / perSecond);
    }
}
