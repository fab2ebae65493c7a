package io.headgate.server.request;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.headgate.core.provider.Api;
import io.netty.handler.codec.http.HttpMethod;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RoutesTest {
    @ParameterizedTest
    @CsvSource({
        "POST, /v1/chat/completions, CHAT, /chat/completions",
        "POST, /v1/v1/messages?beta=true, MESSAGES, /messages",
        "POST, /openai/deployments/gpt-4o/embeddings?api-version=1, EMBEDDINGS, /embeddings",
        "POST, /openai/responses, RESPONSES, /responses",
        "POST, /v1/responses/resp_1/cancel, RESPONSES_UTILITY, /responses/resp_1/cancel",
        "GET, /v1/chat/completions, STORED_RESOURCES, /chat/completions",
        "DELETE, /v1/files/file-1, STORED_RESOURCES, /files/file-1"
    })
    void routes(String method, String target, Api api, String path) throws Exception {
        Route.Provider route = (Route.Provider) Routes.of(HttpMethod.valueOf(method), target);
        assertThat(route.api()).isEqualTo(api);
        assertThat(route.path()).isEqualTo(path);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "/v1/organization/admin_api_keys",
                "/v1/files/../organization/projects",
                "/v1/files/%2e%2e/organization",
                "/v1/files/a%2f..%2f..%2forganization",
                "/v1/files/a\\..\\organization",
                "/v1/files//x",
                "/v1/responses/..",
                "/v1/fine_tuning/checkpoints/c/permissions",
                "/openai/deployments/../organization",
                "http://127.0.0.1/v1/chat/completions"
            })
    void neverRoutesAPathThatCouldReachAdministration(String target) {
        assertThatThrownBy(() -> Routes.of(HttpMethod.POST, target)).hasMessageContaining("does not serve");
    }

    @Test
    void aDeploymentPastItsLimitIsExplained() throws Exception {
        String path = "/openai/deployments/%s/embeddings";
        Route longest = Routes.of(HttpMethod.POST, path.formatted("d".repeat(200)));
        assertThat(((Route.Provider) longest).deployment()).hasSize(200);
        for (String name : List.of("d".repeat(201), "my%20model")) {
            assertThatThrownBy(() -> Routes.of(HttpMethod.POST, path.formatted(name)))
                    .hasMessageContaining("up to 200 letters");
        }
    }

    @Test
    void aBaseUrlWithoutV1IsExplained() {
        assertThatThrownBy(() -> Routes.of(HttpMethod.POST, "/chat/completions"))
                .hasMessageContaining("with /v1");
    }
}
