package io.headgate.server.simulate;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headgate.core.config.Policy;
import io.headgate.sim.provider.Latency;
import io.headgate.sim.trace.CsvTrace;
import io.headgate.sim.trace.Recording;
import io.headgate.sim.trace.TraceException;
import io.headgate.sim.traffic.SimCall;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;

/**
 * What the input files hold.
 *
 * @param calls in order of arrival; a client, class or model that the file does not name is empty
 * @param fromUsageLog whether the clients' own retries are among the calls already
 * @param notes what the operator should know about the input
 */
record RecordedTraffic(
        List<SimCall> calls, boolean fromUsageLog, RecordedLimits limits, Latency latency, List<String> notes) {
    private static final int LOOK_AHEAD_CHARS = 4096;
    private static final Pattern JSON_LINE = Pattern.compile("(?m)^\ufeff?\\s*\\{\\s*\"");

    static RecordedTraffic read(List<Path> files, Policy policy) throws TraceException {
        Recording recording = new Recording();
        UsageLogReader log = new UsageLogReader(policy, recording);
        boolean fromUsageLog = false;
        for (Path file : files) {
            try (BufferedReader text = new BufferedReader(new InputStreamReader(Files.newInputStream(file), UTF_8))) {
                String start = peek(text);
                // A log that was cut may start in the middle of a line, and one that was just rotated is empty.
                if (JSON_LINE.matcher(start).find()) {
                    fromUsageLog = true;
                    log.read(file, text);
                } else if (!start.isEmpty()) {
                    CsvTrace.read(file, text, recording);
                }
            } catch (NoSuchFileException e) {
                throw new TraceException(file + ": no such file");
            } catch (IOException e) {
                throw new TraceException(file + ": cannot be read: " + e.getMessage());
            }
        }
        List<SimCall> calls = recording.calls();
        if (calls.isEmpty()) {
            throw new TraceException(
                    ("There are no calls to replay in " + files + ". " + String.join(" ", log.notes())).strip());
        }
        return new RecordedTraffic(calls, fromUsageLog, log.limits(), log.latency(), log.notes());
    }

    private static String peek(BufferedReader text) throws IOException {
        char[] start = new char[LOOK_AHEAD_CHARS];
        text.mark(start.length);
        int length = Math.max(0, text.read(start));
        text.reset();
        return new String(start, 0, length);
    }
}
