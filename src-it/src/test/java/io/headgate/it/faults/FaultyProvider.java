package io.headgate.it.faults;

import io.headgate.it.RawHttp;
import io.headgate.it.ScriptedProvider;
import java.io.IOException;
import java.util.SplittableRandom;

/** Answers each attempt well or badly, as the seed has it. */
final class FaultyProvider implements ScriptedProvider.Script {
    private enum Conduct {
        ANSWERS(1780),
        TRICKLES(100),
        SENDS_EARLY_HINTS(10),
        ANSWERS_AND_CLOSES(16),
        ANSWERS_TWICE(10),
        REFUSES_THE_REQUEST(10),
        FAILS(8),
        THROTTLES(1),
        FAILS_INSIDE_A_200(6),
        SENDS_GARBAGE(8),
        RESETS(8),
        HALF_CLOSES(6),
        HANGS(2),
        RESETS_MIDWAY(10),
        HALF_CLOSES_MIDWAY(10),
        SENDS_GARBAGE_MIDWAY(8),
        HANGS_MIDWAY(2);

        static final Odds<Conduct> ODDS = new Odds<>(values(), conduct -> conduct.weight);

        private final int weight;

        Conduct(int weight) {
            this.weight = weight;
        }
    }

    private static final String LAST_CHUNK = "0\r\n\r\n";

    private final long seed;
    private final CallBook book;

    FaultyProvider(long seed, CallBook book) {
        this.seed = seed;
        this.book = book;
    }

    @Override
    public void play(ScriptedProvider.Call attempt) throws IOException, InterruptedException {
        MarkedCall call = MarkedCall.of(seed, MarkedCall.numberIn(attempt.request.header("traceparent")));
        String body = attempt.request.rawBody();
        if (!body.endsWith(call.prompt() + "}") || !body.contains("\"model\":\"real\"")) {
            book.report(call, "its provider got " + body);
        }
        int earlier = book.attempted(call);
        SplittableRandom random = new SplittableRandom(~seed * 31 + 64L * call.number() + earlier).split();
        // Shifted, so that the conducts that go in turn do not meet only the habits that go in turn.
        Conduct conduct = Conduct.ODDS.draw(earlier == 0 ? call.number() + 5 : Integer.MAX_VALUE, random);
        act(conduct, call, attempt, random);
    }

    private static void act(Conduct conduct, MarkedCall call, ScriptedProvider.Call attempt, SplittableRandom random)
            throws IOException, InterruptedException {
        RawHttp wire = attempt.wire;
        String reply = call.reply();
        int cut = random.nextInt(1, reply.length() - MarkedCall.DONE.length());
        String start = head(call) + chunk(reply.substring(0, cut));
        String rest = chunk(reply.substring(cut)) + LAST_CHUNK;
        String error = "{\"error\":{\"type\":\"server_error\",\"message\":\"" + call.mark() + "\"}}";
        switch (conduct) {
            case ANSWERS -> wire.write(start + rest);
            case TRICKLES -> {
                Thread.sleep(random.nextInt(20));
                wire.write(start);
                Thread.sleep(random.nextInt(20));
                wire.write(rest);
            }
            case SENDS_EARLY_HINTS -> wire.write("HTTP/1.1 103 Early Hints\r\n\r\n" + start + rest);
            case ANSWERS_AND_CLOSES -> wire.write(start + rest).close();
            // Sent any later, nothing could tell it from the answer to the connection's next request.
            case ANSWERS_TWICE -> wire.write(start).write(rest + (call.hasLargeReply() ? "" : start + rest));
            case REFUSES_THE_REQUEST -> attempt.json(400, error.replace("server_error", "invalid_request_error"));
            case FAILS -> attempt.json(500, error);
            case THROTTLES ->
                attempt.json(429, error.replace("server_error", "rate_limit_error"), "retry-after-ms: 50");
            case FAILS_INSIDE_A_200 ->
                wire.write(head(call) + chunk(call.streamed() ? "data: " + error + "\n\n" : error) + LAST_CHUNK);
            case SENDS_GARBAGE -> wire.write("\0\1 " + reply + "\r\n\r\n");
            case RESETS -> wire.reset();
            case HALF_CLOSES -> wire.halfClose();
            case HANGS -> attempt.hang();
            case RESETS_MIDWAY -> wire.write(start).reset();
            case HALF_CLOSES_MIDWAY -> wire.write(start).halfClose();
            case SENDS_GARBAGE_MIDWAY -> wire.write(start + "no chunk size\r\n");
            case HANGS_MIDWAY -> wire.write(start).readToEnd();
        }
    }

    private static String head(MarkedCall call) {
        return "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\nx-mark: " + call.mark() + "\r\nContent-Type: "
                + (call.streamed() ? "text/event-stream" : "application/json") + "\r\n\r\n";
    }

    static String chunk(String bytes) {
        return Integer.toHexString(bytes.length()) + "\r\n" + bytes + "\r\n";
    }
}
