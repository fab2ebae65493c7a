package io.headgate.core.fleet;

import io.headgate.core.budget.Seconds;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Who the other replicas are, and whether this one can hear them. The scheduler's lock owns it. */
public final class Membership {
    /** A replica that has been silent this long is taken for dead, and its part is lent out. */
    public static final long EXPIRY_NANOS = Seconds.toNanos(5);

    /** One failed exchange may be a pause of this process, in which the peers have not given up on it. */
    private static final int FAILURES_TO_FALL_BACK = 2;

    public enum State {
        /** The first exchange has not ended. */
        JOINING,
        CONNECTED,
        CUT_OFF
    }

    /** {@code unbroken} is false once this replica has fallen back, and so has guessed what the peer did next. */
    private record Heard(Report report, long nanos, boolean unbroken) {}

    private final String self;
    private final Map<String, Heard> heard = new TreeMap<>();
    private State state = State.JOINING;
    private int failures;
    private int size;

    /** {@code assumedSize} stands until the store first answers. */
    public Membership(String self, int assumedSize) {
        this.self = self;
        this.size = Math.max(1, assumedSize);
    }

    public State state() {
        return state;
    }

    /** This replica and its peers, when last counted. */
    public int size() {
        return size;
    }

    /** The peers' last reports, by id. */
    public List<Report> reports() {
        return heard.values().stream().map(Heard::report).toList();
    }

    /**
     * Takes in a round's entries. A peer that the store has lost counts until it expires here too. One that has left is
     * returned once more, for what its last report adds.
     */
    public List<Peer> update(List<Entry> entries, long now) {
        if (state != State.CONNECTED) {
            // They were probably cut off too, and get time to come back.
            heard.replaceAll((id, last) -> new Heard(last.report, now, false));
        }
        Map<String, Peer> news = new HashMap<>();
        for (Entry entry : entries) {
            Report report = entry.report();
            Heard last = heard.get(report.id());
            if (last != null ? report.sequence() <= last.report.sequence() : !isNewcomer(entry)) {
                continue;
            }
            if (last != null && !last.unbroken && now - entry.ageNanos() < last.nanos) {
                // From before this replica rejoined, so it may be from before the outage too.
                heard.put(report.id(), new Heard(report, last.nanos, false));
            } else {
                // A sequence that moved proves life, whatever the store's clock has done.
                long ageNanos = Math.clamp(entry.ageNanos(), 0, EXPIRY_NANOS / 2);
                heard.put(report.id(), new Heard(report, now - ageNanos, true));
                Report previous = last != null && last.unbroken ? last.report : null;
                news.put(report.id(), new Peer(report, true, previous, ageNanos));
            }
        }
        heard.values().removeIf(last -> last.report.leaving() || now - last.nanos > EXPIRY_NANOS);
        state = State.CONNECTED;
        failures = 0;
        size = heard.size() + 1;
        Stream<Peer> present = heard.values().stream()
                .map(last -> news.getOrDefault(last.report.id(), new Peer(last.report, false, null, now - last.nanos)));
        Stream<Peer> justLeft = news.values().stream().filter(peer -> !peer.stays() && peer.previous() != null);
        return Stream.concat(present, justLeft).toList();
    }

    private boolean isNewcomer(Entry entry) {
        return !entry.report().id().equals(self) && Math.abs(entry.ageNanos()) <= EXPIRY_NANOS / 2;
    }

    public void exchangeFailed() {
        if (++failures >= FAILURES_TO_FALL_BACK || state == State.JOINING) {
            state = State.CUT_OFF;
        }
    }

    /** One Nth of {@code limit}, with the remainder going to the first ids, and at least one so that calls still go. */
    public int evenShare(int limit) {
        long place = heard.isEmpty()
                ? size
                : heard.keySet().stream().filter(id -> id.compareTo(self) < 0).count();
        return Math.max(1, limit / size + (place < limit % size ? 1 : 0));
    }
}
