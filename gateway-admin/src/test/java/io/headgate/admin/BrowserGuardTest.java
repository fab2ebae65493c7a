package io.headgate.admin;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BrowserGuardTest {
    @ParameterizedTest
    @CsvSource({
        ", , true",
        "127.0.0.1:8080, , true",
        "LOCALHOST, , true",
        "[::1]:8080, , true",
        "[::1], , true",
        "localhost:8080, http://localhost:8080, true",
        "localhost:8080, https://app.example, true",
        "localhost:8080, http://localhost:3000, false",
        "localhost:8080, https://site.example, false",
        "localhost:8080, null, false",
        ", http://null, false",
        "site.example:8080, , false",
        "site.example:8080, http://site.example:8080, false",
        "localhost.site.example:8080, , false",
        "127.0.0.1.site.example, , false"
    })
    void onlyLoopbackNamesAndKnownOriginsPass(String host, String origin, boolean allowed) {
        assertThat(BrowserGuard.allows(host, origin, List.of("https://app.example")))
                .isEqualTo(allowed);
    }
}
