package io.headgate.it.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.headgate.sim.trace.CsvTrace;
import io.headgate.sim.trace.Recording;
import io.headgate.sim.trace.TraceException;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.StringReader;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;

/** A trace is read, or refused with the name of its file. */
public final class CsvTraceFuzz {
    static final List<String> SEEDS = List.of(
            "TIMESTAMP,ContextTokens,GeneratedTokens\n2027-01-31 18:17:03.979,4808,10\n2027/1/31T18:17:04+01:00,\"1,024\",1e3\n",
            "A title\r\nseconds;prompt_tokens;output_tokens;max_tokens;client;model\r\n0.5;1;2;;web;m\r\n# note\r\n9;3;4;5\r\n",
            "time\tinput tokens\toutput tokens\tclass\n1798902000000\t1\t2\t\"a\"\"b\"\n\n1798902000000000.5\t3\t4.00\tbatch");

    private CsvTraceFuzz() {}

    public static void fuzzerTestOneInput(byte[] input) {
        Recording recording = new Recording();
        try {
            CsvTrace.read(Path.of("trace"), new BufferedReader(new StringReader(new String(input, UTF_8))), recording);
            assertThat(recording.calls()).allMatch(call -> call.atNanos() >= 0);
        } catch (TraceException e) {
            assertThat(e.getMessage()).startsWith("trace");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
