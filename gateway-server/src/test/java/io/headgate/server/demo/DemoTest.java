package io.headgate.server.demo;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

class DemoTest {
    private static final Pattern CURL = Pattern.compile("curl (\\S+) -H 'Authorization: ([^']+)' .* -d '(.*)'");
    private static final Pattern DASHBOARD = Pattern.compile("Dashboard: (\\S+)");

    private final ByteArrayOutputStream output = new ByteArrayOutputStream();
    private final Demo demo = new Demo(new PrintStream(output, true, UTF_8), false);
    private final HttpClient http = HttpClient.newHttpClient();

    @Test
    void whatItPrintsWorksUntilItIsStopped() throws Exception {
        FutureTask<Boolean> running = new FutureTask<>(() -> {
            demo.run(Duration.ofMinutes(2));
            return true;
        });
        new Thread(running).start();
        HttpRequest dashboard;
        try {
            MatchResult curl = printed(CURL);
            HttpRequest call = HttpRequest.newBuilder(URI.create(curl.group(1)))
                    .version(HttpClient.Version.HTTP_1_1)
                    .header("authorization", curl.group(2))
                    .header("content-type", "application/json")
                    .POST(HttpRequest.BodyPublishers.ofString(curl.group(3)))
                    .build();
            dashboard = HttpRequest.newBuilder(URI.create(printed(DASHBOARD).group(1)))
                    .build();

            assertThat(send(call).body()).contains("This is a simulated reply");
            assertThat(send(dashboard).statusCode()).isEqualTo(200);
        } finally {
            demo.stop();
        }

        assertThat(running.get(1, TimeUnit.MINUTES)).isTrue();
        assertThatThrownBy(() -> send(dashboard)).isInstanceOf(IOException.class);
    }

    @Test
    void endsWithBothSidesFiguresInPlainText() throws IOException, InterruptedException {
        demo.run(Duration.ofSeconds(2));

        assertThat(output.toString(UTF_8))
                .containsPattern("After 2 s +With Headgate +No gateway")
                .containsPattern("Queued now +\\d+")
                .doesNotContain("\033");
    }

    private MatchResult printed(Pattern pattern) {
        return await().atMost(Duration.ofMinutes(1))
                .until(() -> pattern.matcher(output.toString(UTF_8)).results().findFirst(), Optional::isPresent)
                .orElseThrow();
    }

    private HttpResponse<String> send(HttpRequest request) throws IOException, InterruptedException {
        return http.send(request, HttpResponse.BodyHandlers.ofString());
    }
}
