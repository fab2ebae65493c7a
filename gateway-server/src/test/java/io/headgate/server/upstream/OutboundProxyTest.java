package io.headgate.server.upstream;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.headgate.core.config.Secret;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OutboundProxyTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            api.example.test | other.test              | true
            api.example.test | example.test            | false
            api.example.test | a.test, .EXAMPLE.test   | false
            api.example.test | ample.test              | true
            api.example.test | api.example.test:443    | false
            api.example.test | api.example.test:8443   | true
            api.example.test | *                       | false
            127.1.2.3        | 127.0.0.0/8             | false
            127.1.2.3        | 127.0.0.0/16            | true
            """)
    void noProxyExemptsHostsAsCurlDoes(String host, String noProxy, boolean proxied) {
        Map<String, String> env = Map.of("https_proxy", "u:p%40ss@127.0.0.1:3128", "NO_PROXY", noProxy);
        assertThat(OutboundProxy.forHost(host, 443, env))
                .isEqualTo(proxied ? new OutboundProxy("127.0.0.1", 3128, "u", new Secret("p@ss")) : null);
    }

    @Test
    void aBadSettingIsRefusedWithoutItsPassword() {
        assertThatThrownBy(() -> OutboundProxy.forHost("a.test", 443, Map.of("HTTPS_PROXY", "socks5://u:hunter2@x")))
                .hasMessageContaining("HTTPS_PROXY")
                .hasMessageNotContaining("hunter2");
    }
}
