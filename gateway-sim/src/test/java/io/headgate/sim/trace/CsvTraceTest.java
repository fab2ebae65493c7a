package io.headgate.sim.trace;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.headgate.core.provider.Api;
import io.headgate.sim.provider.Work;
import io.headgate.sim.traffic.SimCall;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CsvTraceTest {
    private static final String HEADER = "TIMESTAMP,ContextTokens,GeneratedTokens\n";

    @ParameterizedTest
    @ValueSource(
            strings = {
                HEADER + "2023-11-16 18:17:03.9799600,4808,10\n2023-11-16 18:17:05.4799600,31,8\n",
                HEADER + "2023-11-16T19:17:05.5+01:00,31,8\r\n\r\n2023-11-16T18:17:04Z,4808,10",
                HEADER + "16.11.2023 18:17:03,4.808E+03,10\n16 Nov 2023 18:17:04.5,31,8",
                HEADER + "1700158623500,\"4,808\",10.0\n,,\n1700158625000, 31 ,8",
                "\ufeffTraffic, November\n\nOutput tokens;Prompt tokens;Time\n10;4 808;2023/11/16 8:17:03,5\n8;31;2023/11/16 8:17:05",
                "seconds\tinput_tokens\toutput_tokens\tnote\n45000\t4808\t10\n45001.5\t31\t8\tx"
            })
    void readsATraceHoweverItWasSaved(String text) throws IOException, TraceException {
        assertThat(read(text))
                .map(call -> call.atNanos() + " " + call.work().promptTokens() + " "
                        + call.work().outputTokens())
                .containsExactly("0 4808 10", "1500000000 31 8");
    }

    @Test
    void readsTheOptionalColumns() throws IOException, TraceException {
        assertThat(
                        read(
                                "time,prompt_tokens,output_tokens,client,class,model,max_tokens\n0,5,9,web,batch,m,7\n1,5,9,,,,"))
                .containsExactly(
                        new SimCall(0, "web", "batch", Api.CHAT, "m", new Work(5, 7, 7, false), SimCall.PATIENT),
                        new SimCall(1_000_000_000, "", "", Api.CHAT, "", new Work(5, -1, 9, false), SimCall.PATIENT));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "1,1.234,5 | ContextTokens \"1.234\" is not a whole number",
                "1,-4,5 | ContextTokens \"-4\" is not a whole number",
                "1,4 | GeneratedTokens is empty",
                "1,1,234,5 | 4 values under 3 columns",
                "01/02/2024 10:00:00,4,5 | TIMESTAMP \"01/02/2024 10:00:00\" is not a time",
                "2024-02-30 10:00:00,4,5 | TIMESTAMP \"2024-02-30 10:00:00\" is not a time",
                "2024-02-03 10:00:00,4,5 | the time 2024-02-03T10:00:00Z is more than a year from the first",
                "1,\"4,5 | not CSV"
            })
    void namesTheLineAndTheCause(String row, String cause) {
        assertThatThrownBy(() -> read("A title\n" + HEADER + "0,1,1\n\n" + row))
                .isInstanceOf(TraceException.class)
                .hasMessageStartingWith("trace.csv:5: " + cause);
    }

    @Test
    void doesNotTakeSpreadsheetDaysForSeconds() {
        assertThatThrownBy(() -> read(HEADER + "45246.7618,1,1")).hasMessageContaining("spreadsheet");
    }

    @Test
    void saysWhichColumnsItNeeds() {
        assertThatThrownBy(() -> read("a,b,c\n1,2,3")).hasMessageContaining("timestamp, prompt_tokens");
    }

    private static List<SimCall> read(String text) throws IOException, TraceException {
        Recording recording = new Recording();
        CsvTrace.read(Path.of("trace.csv"), new BufferedReader(new StringReader(text)), recording);
        return recording.calls();
    }
}
