package io.headgate.server.request;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FormInspectionTest {
    private static final String TYPE = "multipart/form-data; boundary=\"b0\"";

    private static String part(String name, String value) {
        return "--b0\r\nContent-Disposition: form-data; name=\"" + name + "\"\r\n\r\n" + value + "\r\n";
    }

    private static ByteBuf form(String... parts) {
        return Unpooled.wrappedBuffer((String.join("", parts) + "--b0--\r\n").getBytes(ISO_8859_1));
    }

    private static String withModel(ByteBuf form, String model) throws RefusedException {
        ByteBuf result = FormInspection.of(TYPE, form).rewrite(form, new Rewrite(model, 0, "", false));
        String text = result.toString(ISO_8859_1);
        result.release();
        return text;
    }

    @Test
    void theModelIsFoundAndReplacedAfterAnyFile() throws Exception {
        for (int seed = 0; seed < 200; seed++) {
            Random random = new Random(seed);
            // Sizes around the scan window put the delimiter on its edge.
            byte[] bytes = new byte[seed % 2 == 0 ? 16_280 + seed / 2 : random.nextInt(40_000)];
            random.nextBytes(bytes);
            String file = part("file", "\r\n--b\r\nname=\"model\"" + new String(bytes, ISO_8859_1));
            ByteBuf form = form(file, part("model", "whisper"), part("stream", "true"));

            assertThat(FormInspection.of(TYPE, form).model())
                    .as("seed %d", seed)
                    .isEqualTo("whisper");
            assertThat(FormInspection.of(TYPE, form).streamed()).isTrue();
            assertThat(withModel(form, "other"))
                    .isEqualTo(form(file, part("model", "other"), part("stream", "true"))
                            .toString(ISO_8859_1));
        }
    }

    @Test
    void aMissingModelIsAdded() throws Exception {
        assertThat(withModel(form(part("file", "x")), "m"))
                .isEqualTo(form(part("model", "m"), part("file", "x")).toString(ISO_8859_1));
    }

    @Test
    void aFileNamedModelIsNoModel() throws Exception {
        assertThat(FormInspection.of(TYPE, form(part("file\"; filename=\"model", "x")))
                        .model())
                .isEmpty();
    }

    @Test
    void everyTruncationIsRefused() {
        ByteBuf whole = form(part("file", "x"), part("model", "m"));
        for (int length = 0; length < whole.readableBytes() - 2; length++) {
            ByteBuf cut = whole.slice(0, length);
            assertThatThrownBy(() -> FormInspection.of(TYPE, cut)).isInstanceOf(RefusedException.class);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"hello\r\n%s--b0--\r\n", "%s--b0--\r\nbye"})
    void textAroundThePartsIsRefusedByName(String layout) {
        ByteBuf body = Unpooled.copiedBuffer(layout.formatted(part("model", "m")), ISO_8859_1);
        assertThatThrownBy(() -> FormInspection.of(TYPE, body)).hasMessageContaining("preamble or an epilogue");
    }

    @Test
    void aModelInAnotherLetterCaseIsRefused() {
        assertThatThrownBy(() -> FormInspection.of(TYPE, form(part("Model", "a"))))
                .hasMessageContaining("as 'model'");
    }

    @ParameterizedTest
    @ValueSource(strings = {"model", "stream", "n"})
    void aCheckedFieldMayComeOnce(String field) {
        assertThatThrownBy(() -> FormInspection.of(TYPE, form(part(field, "1"), part(field, "2"))))
                .hasMessageContaining("'" + field + "' twice");
    }

    @Test
    void aPartMayHaveEightKilobytesOfHeaders() throws Exception {
        FormInspection.of(TYPE, form(part("file\"; filename=\"" + "x".repeat(8100), "")));
        assertThatThrownBy(() -> FormInspection.of(TYPE, form(part("file\"; filename=\"" + "x".repeat(8192), ""))))
                .hasMessageContaining("more than 8192 bytes of headers");
    }

    @Test
    void aNameOrABoundaryMayHave200Characters() throws Exception {
        FormInspection.of(TYPE, form(part("x".repeat(200), "")));
        assertThatThrownBy(() -> FormInspection.of(TYPE, form(part("x".repeat(201), ""))))
                .hasMessageContaining("'name' is longer than 200 characters");
        assertThatThrownBy(() -> FormInspection.of(TYPE.replace("b0", "x".repeat(201)), form()))
                .hasMessageContaining("'boundary' is longer than 200 characters");
    }

    @Test
    void aFormMayHaveAThousandParts() throws Exception {
        FormInspection.of(TYPE, form(part("file", "x").repeat(1000)));
        assertThatThrownBy(() -> FormInspection.of(TYPE, form(part("file", "x").repeat(1001))))
                .hasMessageContaining("more than 1000 parts");
    }
}
