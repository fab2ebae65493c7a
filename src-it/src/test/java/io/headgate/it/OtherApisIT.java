package io.headgate.it;

import static com.github.tomakehurst.wiremock.client.WireMock.ok;
import static io.headgate.it.ScriptedProvider.COMPLETION;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import com.github.tomakehurst.wiremock.verification.LoggedRequest;
import com.openai.azure.AzureUrlPathMode;
import com.openai.azure.credential.AzureApiKeyCredential;
import com.openai.client.OpenAIClient;
import com.openai.core.http.HttpResponse;
import com.openai.errors.NotFoundException;
import com.openai.models.audio.AudioResponseFormat;
import com.openai.models.audio.speech.SpeechCreateParams;
import com.openai.models.audio.transcriptions.TranscriptionCreateParams;
import com.openai.models.images.ImageEditParams;
import com.openai.models.images.ImageGenerateParams;
import com.openai.models.images.ImagesResponse;
import com.openai.models.moderations.ModerationCreateParams;
import com.openai.models.responses.ResponseCompactParams;
import com.openai.models.responses.ResponseCreateParams;
import com.openai.models.responses.inputitems.InputItemListParams;
import com.openai.models.responses.inputtokens.InputTokenCountParams;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.Base64;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The rest of OpenAI's API, and Azure's paths for it, through the official SDK. */
class OtherApisIT extends SdkScenario {
    private static final String RESPONSE = "{\"id\":\"resp_1\",\"object\":\"response\",\"output\":[]}";

    /** Larger than any body that the gateway holds whole or reads on its event loop. */
    private final byte[] media = new byte[600_000];

    @BeforeEach
    void serveAnAlias() throws IOException {
        new Random(1).nextBytes(media);
        serve(mocked("a", "openai", "models: {m: real}"));
    }

    private void assertUploaded(String filePart) {
        LoggedRequest sent = received("a").get(0);
        assertThat(sent.getPart("model").getBody().asString()).isEqualTo("real");
        assertThat(sent.getPart(filePart).getBody().asBytes()).isEqualTo(media);
    }

    private static String imageOf(ImagesResponse response) {
        return response.data().orElseThrow().get(0).b64Json().orElseThrow();
    }

    @Test
    void aModerationNeedsNoModel() throws Exception {
        stub("a", "/moderations", json(200, "{\"id\":\"modr_1\",\"results\":[{\"flagged\":true}]}"));
        serve(mocked("a", "openai", ""));
        assertThat(openAi.moderations()
                        .create(ModerationCreateParams.builder().input("hi").build())
                        .results()
                        .get(0)
                        .flagged())
                .isTrue();
        assertThat(received("a").get(0).getBodyAsString()).isEqualTo("{\"input\":\"hi\"}");
    }

    @Test
    void aLargeImageArrivesWhole() {
        String image = Base64.getEncoder().encodeToString(media);
        stub("a", "/images/generations", json(200, "{\"created\":1,\"data\":[{\"b64_json\":\"" + image + "\"}]}"));
        assertThat(imageOf(openAi.images()
                        .generate(ImageGenerateParams.builder()
                                .model("m")
                                .prompt("a weir")
                                .build())))
                .isEqualTo(image);
    }

    @Test
    void anImageEditKeepsItsFileAndGetsTheProvidersModel() {
        stub("a", "/images/edits", json(200, "{\"created\":1,\"data\":[{\"b64_json\":\"AA==\"}]}"));
        ImageEditParams edit = ImageEditParams.builder()
                .image(new ByteArrayInputStream(media))
                .prompt("add a heron")
                .model("m")
                .build();
        assertThat(imageOf(openAi.images().edit(edit))).isEqualTo("AA==");
        assertUploaded("image");
    }

    @Test
    void speechArrivesByteForByte() throws Exception {
        stub("a", "/audio/speech", ok().withHeader("Content-Type", "audio/mpeg").withBody(media));
        try (HttpResponse speech = openAi.audio()
                .speech()
                .create(SpeechCreateParams.builder()
                        .model("m")
                        .voice("alloy")
                        .input("hi")
                        .build())) {
            assertThat(speech.headers().values("content-type")).containsExactly("audio/mpeg");
            assertThat(speech.body().readAllBytes()).isEqualTo(media);
        }
    }

    @ParameterizedTest
    @CsvSource({"json, application/json, {\"text\":\"hello\"}", "text, text/plain, hello"})
    void aTranscriptionKeepsItsFileAndMayBePlainText(String format, String type, String body) {
        stub("a", "/audio/transcriptions", ok(body).withHeader("Content-Type", type));
        TranscriptionCreateParams upload = TranscriptionCreateParams.builder()
                .file(new ByteArrayInputStream(media))
                .model("m")
                .responseFormat(AudioResponseFormat.of(format))
                .build();
        assertThat(openAi.audio()
                        .transcriptions()
                        .create(upload)
                        .asTranscription()
                        .text())
                .isEqualTo("hello");
        assertUploaded("file");
    }

    @Test
    void everyResponsesSubPathReachesTheAccountThatHoldsTheResponse() throws Exception {
        Stream.of("", "/resp_1", "/resp_1/cancel", "/compact")
                .forEach(path -> stub("a", "/responses" + path, json(200, RESPONSE)));
        stub("a", "/responses/resp_1/input_items", json(200, "{\"object\":\"list\",\"data\":[],\"has_more\":false}"));
        stub("a", "/responses/input_tokens", json(200, "{\"input_tokens\":7}"));
        var responses = openAi.responses();
        String id = responses
                .create(ResponseCreateParams.builder().model("m").input("hi").build())
                .id();
        serve(mocked("b", "openai", "") + mocked("a", "openai", "models: {m: real}, priority: 2"));

        assertThat(responses.retrieve(id).id()).isEqualTo(id);
        assertThat(responses
                        .inputItems()
                        .list(id, InputItemListParams.builder().limit(5).build())
                        .data())
                .isEmpty();
        assertThat(responses
                        .inputTokens()
                        .count(InputTokenCountParams.builder()
                                .model("m")
                                .previousResponseId(id)
                                .build())
                        .inputTokens())
                .isEqualTo(7);
        responses.compact(ResponseCompactParams.builder()
                .model("m")
                .previousResponseId(id)
                .build());
        responses.cancel(id);
        assertThatExceptionOfType(NotFoundException.class)
                .isThrownBy(() -> openAiWithKey(BATCH_KEY).responses().delete(id));
        responses.delete(id);

        assertThat(received("a"))
                .extracting(request -> request.getMethod() + " " + request.getUrl())
                .containsExactly(
                        "POST /a/v1/responses",
                        "GET /a/v1/responses/resp_1",
                        "GET /a/v1/responses/resp_1/input_items?limit=5",
                        "POST /a/v1/responses/input_tokens",
                        "POST /a/v1/responses/compact",
                        "POST /a/v1/responses/resp_1/cancel",
                        "DELETE /a/v1/responses/resp_1");
    }

    @ParameterizedTest
    @CsvSource({"LEGACY, ''", "UNIFIED, /openai/v1"})
    void anAzureClientReachesAChannelThatIsNotAzures(AzureUrlPathMode mode, String path) {
        stub("a", "/chat/completions", json(200, COMPLETION));
        stub("a", "/responses", json(200, RESPONSE));
        OpenAIClient azure = openAiBuilder()
                .baseUrl(gatewayUrl() + path)
                .azureUrlPathMode(mode)
                .credential(AzureApiKeyCredential.create(WEB_KEY))
                .build();
        try {
            assertThat(azure.chat()
                            .completions()
                            .create(chat("hi").build())
                            .choices()
                            .get(0)
                            .message()
                            .content())
                    .contains("hello");
            assertThat(azure.responses()
                            .create(ResponseCreateParams.builder()
                                    .model("m")
                                    .input("hi")
                                    .build())
                            .id())
                    .isEqualTo("resp_1");
        } finally {
            azure.close();
        }
        assertThat(received("a"))
                .extracting(LoggedRequest::getUrl)
                .containsExactly("/a/v1/chat/completions", "/a/v1/responses");
        assertThat(received("a")).allSatisfy(sent -> {
            assertThat(sent.getBodyAsString()).contains("\"model\":\"real\"");
            assertThat(sent.getHeaders().toString()).doesNotContain(WEB_KEY);
        });
    }
}
