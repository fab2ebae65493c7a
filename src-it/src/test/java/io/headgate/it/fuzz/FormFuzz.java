package io.headgate.it.fuzz;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;

import io.headgate.core.config.Limits;
import io.headgate.server.request.Inspection;
import io.headgate.server.request.RefusedException;
import io.headgate.server.request.Rewrite;
import java.util.List;
import java.util.regex.Pattern;

/**
 * Any bytes as a file leave the model beside it readable. Any bytes as a form, or as its Content-Type, are read
 * consistently or refused.
 */
public final class FormFuzz {
    private static final String PATH = "/v1/audio/transcriptions";
    private static final String TYPE = "multipart/form-data; boundary=edge";
    private static final String MODEL = "--edge\r\nContent-Disposition: form-data; name=\"model\"\r\n\r\n";
    private static final String FILE =
            "--edge\r\nContent-Disposition: form-data; name=\"file\"; filename=\"model\"\r\n\r\n";
    private static final String END = "--edge--\r\n";
    private static final Rewrite RENAME = new Rewrite("new", Limits.UNSET, "", false);

    static final List<String> SEEDS = List.of(
            FILE + "\r\n--edg\r\n\r\n" + MODEL + "m\r\n" + END,
            "preamble\r\n" + FILE + "abc\r\n" + END + "epilogue",
            MODEL + "m\r\n--edge\r\ncontent-disposition: form-data; x=\"; name=y\"; name=stream\r\nA: b\r\n\r\ntrue\r\n"
                    + END,
            "Multipart/Form-Data; charset=utf-8; BOUNDARY=\"edge\"",
            "multipart/form-data; x=\"; boundary=other\\\"\";\tboundary=edge; boundary*=UTF-8''edge");

    /** The search moves a window of about this size along the body. */
    private static final int WINDOW_BYTES = 16 << 10;

    private FormFuzz() {}

    public static void fuzzerTestOneInput(byte[] input) {
        asAForm(input);
        asAContentType(new String(input, ISO_8859_1));
        String content = new String(input, ISO_8859_1).replace("--edge", "--edgy");
        int padding = WINDOW_BYTES - FILE.length() - Math.floorMod(content.hashCode(), 64);
        asAFile(content);
        asAFile(" ".repeat(Math.max(0, padding - content.length())) + content);
    }

    private static void asAFile(String content) {
        String start = FILE + content + "\r\n" + MODEL;
        byte[] form = (start + "old\r\n" + END).getBytes(ISO_8859_1);
        Inspection inspection = assertDoesNotThrow(() -> inspect(form));
        assertThat(inspection.model()).isEqualTo("old");
        assertThat(Bodies.rewrite(inspection, form, RENAME)).isEqualTo((start + "new\r\n" + END).getBytes(ISO_8859_1));
    }

    private static void asAContentType(String type) {
        try {
            byte[] form = (MODEL + "m\r\n" + END).getBytes(ISO_8859_1);
            assertThat(Bodies.inspect(PATH, type, form).model()).isEqualTo("m");
        } catch (RefusedException e) {
            assertThat(e.refusal().status()).isEqualTo(400);
            return;
        }
        String outsideQuotes = type.replace("\"edge\"", "edge").replaceAll("(?s)\"([^\"\\\\]++|\\\\.)*+\"", "");
        assertThat(outsideQuotes).matches("(?is)multipart/form-data.*;\\s*boundary=edge\\s*(;.*)?");
        assertThat(outsideQuotes).doesNotMatch("(?is)(.*;\\s*boundary[*=]){2}.*");
    }

    private static void asAForm(byte[] form) {
        Inspection inspection;
        try {
            inspection = inspect(form);
        } catch (RefusedException e) {
            assertThat(e.refusal().status()).isEqualTo(400);
            return;
        }
        byte[] renamed = Bodies.rewrite(inspection, form, RENAME);
        Inspection again = assertDoesNotThrow(() -> inspect(renamed));
        assertThat(again.model()).isEqualTo("new");
        assertThat(again.streamed()).isEqualTo(inspection.streamed());
        // What the laxest server would take for a model field must be the one that was checked.
        assertThat(new String(renamed, ISO_8859_1).split(Pattern.quote("\r\n" + MODEL) + "(?!new\r\n)", -1))
                .hasSize(1);
    }

    private static Inspection inspect(byte[] form) throws RefusedException {
        return Bodies.inspect(PATH, TYPE, form);
    }
}
