package io.headgate.it.fuzz;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.headgate.server.request.RefusedException;
import io.headgate.server.request.Route;
import io.headgate.server.request.Routes;
import io.netty.handler.codec.http.HttpMethod;
import java.net.URI;
import java.util.List;

/** However a provider decodes and normalises a path that is sent on, it stays the path that was allowed. */
public final class RouteFuzz {
    static final List<String> SEEDS = List.of(
            "/v1/files/file-1/content?a=%2f",
            "/openai/deployments/gpt-5/chat/completions?api-version=1",
            "/v1/responses/resp_1/input_items",
            "/v1/files/../organization/%2e%2e/;x//",
            "/v1/models/a%2Fb");

    private RouteFuzz() {}

    public static void fuzzerTestOneInput(byte[] input) {
        for (HttpMethod method : List.of(HttpMethod.GET, HttpMethod.POST)) {
            try {
                if (Routes.of(method, new String(input, ISO_8859_1)) instanceof Route.Provider call) {
                    assertThat(URI.create(call.path()).normalize().getPath()).isEqualTo(call.path());
                    assertThat(call.path()).doesNotContain("/..", ";").doesNotStartWith("/organization");
                    assertThat(call.query()).matches("[!-~&&[^#]]*");
                }
            } catch (RefusedException e) {
                assertThat(e.refusal().status()).isIn(400, 404, 405);
            }
        }
    }
}
