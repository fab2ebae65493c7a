package io.headgate.it.faults;

import io.headgate.it.GatewayProcess;
import io.headgate.it.RawHttp.Message;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.regex.Pattern;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.MappingIterator;

/** What the clients and providers saw of each call, to be held against the usage log. Thread-safe. */
final class CallBook {
    private static final int MAX_PROBLEMS = 20;
    private static final int MAX_PROBLEM_CHARS = 1500;
    private static final Pattern ERROR_EVENT = Pattern.compile("data: \\{\"error\":.*\n\n");

    /** The outcomes that the usage log may give for what a client saw. */
    private enum Seen {
        ANSWER("served"),
        ERROR("failed", "refused"),
        ABORT("aborted", "failed", "refused");

        @SuppressWarnings("ImmutableEnumChecker") // List.of is immutable.
        final List<String> outcomes;

        Seen(String... outcomes) {
            this.outcomes = List.of(outcomes);
        }
    }

    private final long seed;
    private final List<String> problems = new CopyOnWriteArrayList<>();
    private final AtomicIntegerArray attempts;

    // A call's own client writes these, and they are read once all clients have ended.
    private final byte[] fewestLines;
    private final byte[] mostLines;
    private final Seen[] seen;
    private final int[] requestIdHashes;

    CallBook(long seed, int calls) {
        this.seed = seed;
        attempts = new AtomicIntegerArray(calls);
        fewestLines = new byte[calls];
        mostLines = new byte[calls];
        seen = new Seen[calls];
        requestIdHashes = new int[calls];
    }

    /** Returns how many attempts came before. */
    int attempted(MarkedCall call) {
        return attempts.getAndIncrement(call.number());
    }

    void arrived(MarkedCall call) {
        fewestLines[call.number()]++;
        mayHaveArrived(call);
    }

    void mayHaveArrived(MarkedCall call) {
        mostLines[call.number()]++;
    }

    /** The client waited, so it is owed a reply. */
    void judge(MarkedCall call, Message reply) {
        if (reply == null) {
            report(call, "its connection closed with no answer");
            return;
        }
        judgeAnyPart(call, reply);
        requestIdHashes[call.number()] = reply.header("x-request-id").hashCode();
        seen[call.number()] = !reply.whole() ? Seen.ABORT : reply.status() == 200 ? Seen.ANSWER : Seen.ERROR;
        if (!reply.whole()
                && call.streamed()
                && !ERROR_EVENT.matcher(reply.rawBody()).find()) {
            report(call, "its stream broke off with no error event: " + reply);
        }
    }

    /** Whatever came of a reply must be this call's own, and may look whole only if it is. */
    void judgeAnyPart(MarkedCall call, Message reply) {
        if (reply != null && !isRight(call, reply)) {
            report(call, "its client got " + reply);
        }
    }

    private static boolean isRight(MarkedCall call, Message reply) {
        String body = reply.rawBody().replace(": keep-alive\n\n", "");
        String mark = reply.header("x-mark");
        if (mark != null && !mark.equals(call.mark())) {
            return false;
        }
        if (!reply.whole()) {
            return call.reply().startsWith(ERROR_EVENT.matcher(body).replaceFirst(""));
        }
        return switch (call.habit()) {
            case HAS_A_WRONG_KEY -> reply.status() == 401;
            case SENDS_BROKEN_JSON, BREAKS_ITS_FRAMING -> reply.status() == 400;
            default ->
                reply.status() == 200
                        ? body.equals(call.reply())
                        : body.contains(call.mark()) || (isPassingTrouble(reply) && !body.contains("<"));
        };
    }

    private static boolean isPassingTrouble(Message reply) {
        return reply.header("x-headgate-reason") != null
                && List.of(429, 502, 503, 504).contains(reply.status());
    }

    void report(MarkedCall call, String problem) {
        if (problems.size() < MAX_PROBLEMS) {
            problems.add(call + ": " + problem.substring(0, Math.min(problem.length(), MAX_PROBLEM_CHARS)));
        }
    }

    List<String> problems() {
        return problems;
    }

    /** Checks that each call has its one line, which tells what its client saw. Returns the count of each ending. */
    Map<String, Integer> audit(Path usageLog) throws IOException {
        Map<String, Integer> endings = new TreeMap<>();
        byte[] lines = new byte[seen.length];
        try (MappingIterator<JsonNode> log =
                GatewayProcess.JSON.readerFor(JsonNode.class).readValues(usageLog.toFile())) {
            while (log.hasNext()) {
                JsonNode line = log.next();
                endings.merge(line.path("outcome").asString(), 1, Integer::sum);
                if (line.has("reason")) {
                    endings.merge("reason " + line.get("reason").asString(), 1, Integer::sum);
                }
                if (line.has("traceparent")) {
                    int number = MarkedCall.numberIn(line.get("traceparent").asString());
                    lines[number]++;
                    checkOff(number, line);
                }
            }
        }
        for (int number = 0; number < lines.length; number++) {
            checkLineCount(MarkedCall.of(seed, number), lines[number]);
        }
        return endings;
    }

    private void checkOff(int number, JsonNode line) {
        if (seen[number] != null && line.get("request_id").asString().hashCode() == requestIdHashes[number]) {
            if (!seen[number].outcomes.contains(line.get("outcome").asString())) {
                report(MarkedCall.of(seed, number), "its client saw " + seen[number] + " but the log has " + line);
            }
            seen[number] = null;
        }
    }

    private void checkLineCount(MarkedCall call, int lines) {
        int number = call.number();
        if (call.habit() == Habit.HAS_A_WRONG_KEY) {
            return; // A stranger's headers are not logged; the test counts these lines by their reason.
        }
        int fewest = Math.max(fewestLines[number], Math.min(attempts.get(number), 1));
        if (lines < fewest || lines > mostLines[number]) {
            report(call, "it has " + lines + " lines in the usage log");
        } else if (seen[number] != null) {
            report(call, "no line has the request id that its client got");
        }
    }
}
