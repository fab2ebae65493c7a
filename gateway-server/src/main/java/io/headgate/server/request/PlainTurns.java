package io.headgate.server.request;

import static io.headgate.server.wire.TextSize.BYTES_PER_TOKEN;

import java.util.List;

/**
 * Cuts each run of plain turns down to one empty object. A turn is plain when nothing is nested in it, since images,
 * files and tool calls always are.
 */
final class PlainTurns {
    /** The opening turns identify a conversation, and a short one is counted exactly. */
    private static final int KEPT_TURNS = 4;

    private static final int KEPT_BYTES = 4 << 10;

    /** Strings up to this long are taken for keys and roles. */
    private static final int LONGEST_KEY_BYTES = 12;

    private final List<Cut> cuts;
    private int turns;
    private int turnStart;
    private int turnTextBytes;
    private boolean plain;
    private int runEnd = -1;

    /** Edits the end of {@code cuts}. */
    PlainTurns(List<Cut> cuts) {
        this.cuts = cuts;
    }

    void opened(int brace) {
        turnStart = brace + 1;
        turnTextBytes = BYTES_PER_TOKEN;
        plain = ++turns > KEPT_TURNS && brace > KEPT_BYTES;
    }

    void string(int bytes) {
        turnTextBytes += bytes > LONGEST_KEY_BYTES ? bytes : 0;
    }

    /** Something that must be read has begun. */
    void interrupt() {
        plain = false;
        runEnd = -1;
    }

    void closed(int brace) {
        if (!plain) {
            return;
        }
        int syntaxBytes = Cut.last(cuts).syntaxBytes();
        while (Cut.last(cuts).start() > turnStart) {
            cuts.remove(cuts.size() - 1);
        }
        boolean continuesRun = Cut.last(cuts).end() == runEnd;
        int start = continuesRun ? cuts.remove(cuts.size() - 1).start() : turnStart;
        syntaxBytes += brace - (continuesRun ? runEnd : turnStart) - turnTextBytes;
        cuts.add(new Cut(start, brace, Cut.last(cuts).skippedBytes() + brace - start, syntaxBytes));
        runEnd = brace;
    }
}
