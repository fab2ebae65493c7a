package io.headgate.server.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.headgate.core.config.ClientConfig;
import io.headgate.server.config.ConfigSource;
import io.headgate.server.config.KeyHash;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import picocli.CommandLine;

class KeyCommandTest {
    @Test
    void thePrintedLinesAdmitThePrintedKey(@TempDir Path folder) throws Exception {
        String printed = run(0, "search");
        String key = printed.replaceAll("(?s).*(hg-[\\w-]{43}).*", "$1");
        Path file = Files.writeString(
                folder.resolve("channels.yaml"),
                "channels: [{name: a, provider: vllm, base_url: 'http://127.0.0.1:9'}]\n"
                        + printed.substring(printed.indexOf("clients:")));

        ClientConfig client =
                ConfigSource.of(file, Map.of()).load().policy().clients().get(0);

        assertThat(client.name()).isEqualTo("search");
        assertThat(client.keyHashes()).containsExactly(KeyHash.hex(key));
        assertThat(Files.readString(file)).doesNotContain(key);
        assertThat(run(0, "search")).doesNotContain(key);
    }

    @Test
    void whatCanBeAppendedToTheConfigHoldsNoKey() {
        StringWriter out = new StringWriter();

        new CommandLine(new KeyCommand())
                .setOut(new PrintWriter(out))
                .setErr(new PrintWriter(new StringWriter()))
                .execute();

        assertThat(out.toString()).contains("key_sha256").doesNotContain("hg-");
    }

    @Test
    void refusesANameThatTheConfigWouldRefuse() {
        assertThat(run(2, "two words")).contains("NAME is not usable").doesNotContain("key_sha256");
    }

    private static String run(int expectedExit, String... arguments) {
        StringWriter printed = new StringWriter();
        PrintWriter both = new PrintWriter(printed, true);
        assertThat(new CommandLine(new KeyCommand()).setOut(both).setErr(both).execute(arguments))
                .isEqualTo(expectedExit);
        return printed.toString();
    }
}
