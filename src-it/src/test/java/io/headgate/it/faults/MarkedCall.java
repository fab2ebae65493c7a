package io.headgate.it.faults;

import io.headgate.it.ScriptedProvider;
import java.util.HexFormat;
import java.util.SplittableRandom;

/** One call. Its number is in every piece of its request and reply, so bytes that stray into another call show. */
record MarkedCall(int number, Habit habit, boolean streamed, int pieces) {
    static final String DONE = "data: [DONE]\n\n";

    /** Six megabytes, which is more than two loopback sockets hold. */
    private static final int LARGE_REPLY_PIECES = 600;

    private static final int LARGE_PIECE_MARKS = 1000;

    /** Over the size at which a body is inspected off its event loop. */
    private static final int LARGE_BODY_MARKS = 40_000;

    /** The client and the provider each work it out from the seed. */
    static MarkedCall of(long seed, int number) {
        SplittableRandom random = new SplittableRandom(seed * 31 + number).split();
        Habit habit = Habit.ODDS.draw(number, random);
        boolean large = habit == Habit.READS_SLOWLY || habit == Habit.STOPS_READING;
        return new MarkedCall(number, habit, random.nextBoolean(), large ? LARGE_REPLY_PIECES : random.nextInt(2, 6));
    }

    static int numberIn(String traceparent) {
        return HexFormat.fromHexDigits(traceparent, 27, 35);
    }

    /** The usage log repeats this header. */
    String traceparent() {
        return "00-" + "f".repeat(24) + HexFormat.of().toHexDigits(number) + "-0000000000000001-00";
    }

    String mark() {
        return "<" + HexFormat.of().toHexDigits(number) + ">";
    }

    boolean hasLargeReply() {
        return pieces == LARGE_REPLY_PIECES;
    }

    String request() {
        return "{\"model\":\"alias\",\"stream\":" + streamed + "," + prompt() + "}";
    }

    String prompt() {
        String text = mark().repeat(habit == Habit.SENDS_A_LARGE_BODY ? LARGE_BODY_MARKS : pieces);
        return "\"messages\":[{\"role\":\"user\",\"content\":\"" + text + "\"}]";
    }

    String reply() {
        String piece = mark().repeat(hasLargeReply() ? LARGE_PIECE_MARKS : 1);
        return streamed
                ? ScriptedProvider.delta(piece).repeat(pieces) + DONE
                : ScriptedProvider.COMPLETION.replace("hello", piece.repeat(pieces));
    }
}
