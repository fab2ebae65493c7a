package io.headgate.core.fleet;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The slots that this replica holds of one channel. The package documentation says why it is safe. */
public final class SlotLease {
    private final String self;
    private Map<String, Report.Slots> peers = Map.of();
    private Report.Slots published = new Report.Slots(0, 0, 0, List.of(), 0, 0);
    private int held;
    private boolean moving;

    public SlotLease(String self) {
        this.self = self;
    }

    public int held() {
        return held;
    }

    /** Whether slots are on their way to or from this replica, so that an early round would help. */
    public boolean isMoving() {
        return moving;
    }

    public int peersRunning() {
        return peers.values().stream().mapToInt(Report.Slots::running).sum();
    }

    /** For a channel with no limit. */
    public Report.Slots unlimited(int running) {
        held = 0;
        moving = false;
        published = new Report.Slots(running, 0, running, List.of(), 0, 0);
        return published;
    }

    /** What to publish. Slots are given up here, before any peer can hear of it. */
    public Report.Slots claim(int limit, int running, boolean waiting, List<Integer> wanted, int spare) {
        long turn = !waiting || running > 0 ? 0 : published.turn() > 0 ? published.turn() : lastTurn() + 1;
        int due = due(limit, new Report.Slots(running, 0, 0, wanted, spare, turn));
        held = Math.min(held, due);
        published = new Report.Slots(running, held, Math.max(due, running), wanted, spare, turn);
        return published;
    }

    /** Takes in the claims, by replica, that were read after the last {@link #claim} was written. */
    public void settle(int limit, Map<String, Report.Slots> claims) {
        peers = claims;
        if (!published.wanted().isEmpty()) {
            int due = due(limit, published);
            long free = limit
                    - claims.values().stream().mapToLong(Report.Slots::claim).sum();
            held = (int) Math.min(due, Math.max(held, Math.min(published.claim(), free)));
            moving = held < due || published.claim() > Math.max(due, published.running());
        }
    }

    /** Holds {@code slots} on nobody's word, until the next {@link #claim}. */
    public void assume(int slots) {
        peers = Map.of();
        held = slots;
        moving = false;
    }

    private long lastTurn() {
        return peers.values().stream().mapToLong(Report.Slots::turn).max().orElse(0);
    }

    private int due(int limit, Report.Slots own) {
        Map<String, Report.Slots> byId = new TreeMap<>(peers);
        byId.put(self, own);
        List<Map.Entry<String, Report.Slots>> inLine = new ArrayList<>(byId.entrySet());
        inLine.sort(Map.Entry.comparingByValue(
                Comparator.comparingLong(slots -> slots.turn() == 0 ? Long.MAX_VALUE : slots.turn())));
        int[] division =
                SlotDivision.of(limit, inLine.stream().map(Map.Entry::getValue).toList());
        return division[inLine.stream().map(Map.Entry::getKey).toList().indexOf(self)];
    }
}
