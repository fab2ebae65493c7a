package io.headgate.it.ops;

import static io.headgate.it.GatewayProcess.until;
import static org.assertj.core.api.Assertions.assertThat;

import io.headgate.it.Tools;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Drives the dashboard in Chromium, and leaves screenshots in target/screenshots. */
class DashboardIT {
    private static final String MARKUP = "<img src=x onerror=alert(1)><b>bold</b>";

    @TempDir
    static Path folder;

    private static Browser browser;
    private static Observed observed;

    @BeforeAll
    static void start() throws IOException {
        browser = new Browser();
        observed = new Observed(folder, "");
        observed.chat("gpt-5");
    }

    @AfterAll
    static void stop() throws Exception {
        try (AutoCloseable first = browser;
                AutoCloseable second = observed) {
            // Either is null when it could not start.
        }
    }

    @BeforeEach
    void signIn() {
        browser.emulate("light", 1280, 1400);
        openSignedOut();
        browser.find("#token").sendKeys(Observed.TOKEN + "\n");
        browser.awaitText("#connection", "live");
    }

    @AfterEach
    void nothingFailedButTheRequestsWithoutAToken() {
        assertThat(browser.errors())
                .allMatch(error -> error.contains("status of 401") || error.contains("/admin/calls/"));
    }

    private static void openSignedOut() {
        browser.open(observed.gateway.adminUrl());
        browser.evaluate("sessionStorage.clear()");
        browser.open(observed.gateway.adminUrl());
        browser.awaitText("#connection", "signed out");
    }

    @Test
    void aWrongTokenShowsNothingAndSaysSo() {
        openSignedOut();
        browser.find("#token").sendKeys("wrong\n");
        browser.awaitText("#sign-in", "That token was refused.");
        assertThat(browser.find("body").getText()).doesNotContain("spare");
    }

    @Test
    void budgetsAndThrottlesShareOneChart() {
        browser.awaitText("#channels", "of 600K tokens left");
        browser.awaitText("#channels .u-legend", "429s");
        until(() -> browser.find("#channels .u-legend").getText().matches("(?s).*tokens left\\D*\\d+%.*429s.*"));
        assertThat(browser.find("#clients").getText()).contains("web", "etl");
    }

    @Test
    void theButtonsDrainAndResume() throws IOException {
        browser.find("#channels button").click();
        browser.awaitText("#channels button", "Resume");
        assertThat(observed.stateOf("main")).isEqualTo("drained");

        browser.find("#channels button").click();
        browser.awaitText("#channels button", "Drain");
        assertThat(observed.stateOf("main")).isEqualTo("active");
    }

    @Test
    void aParkedChannelsButtonResumesIt() {
        Object pressed = browser.evaluate("""
                import('./assets/channels.js').then((channels) => {
                  const channel = { name: 'broke', state: 'parked', in_flight: 0, attempts: 1, throttled: 0, budgets: [] };
                  const acts = [];
                  const timeline = { samples: [], seconds: 60 };
                  channels.showChannels([channel], timeline, (name, action) => acts.push(`${action} ${name}`));
                  const button = document.querySelector('#channels button');
                  button.click();
                  return `${button.textContent}: ${acts}`;
                })""");
        assertThat(pressed).isEqualTo("Resume: resume broke");
    }

    @Test
    void aCallIsFoundByItsIdAndItsModelNameStaysText() throws IOException {
        browser.find("#request-id").sendKeys(observed.chat(MARKUP));
        until(() -> browser.evaluate("document.querySelectorAll('#calls tbody tr').length")
                .equals(1L));
        browser.awaitText("#calls", MARKUP);
        assertThat(browser.evaluate("document.querySelector('#calls img, #calls b')"))
                .isNull();
    }

    @Test
    void replicasAreShownWithTheirShares() {
        Object text = browser.evaluate("""
                import('./assets/panels.js').then((panels) => {
                  const replica = { id: 'a', self: true, in_flight: 3, queued: 7, shares: { main: 0.25 } };
                  panels.showReplicas({ replicas: [replica] }, [{ name: 'main' }]);
                  return document.getElementById('cluster').innerText;
                })""");
        assertThat(text).asString().contains("Share of main", "a (this one)\t3\t7\t25%");
    }

    @ParameterizedTest
    @CsvSource({"light, 1280, 'rgb(244, 246, 249)'", "dark, 1280, 'rgb(15, 20, 27)'", "light, 375, 'rgb(244, 246, 249)'"
    })
    void fitsTheWindowAndFollowsItsColorScheme(String scheme, int width, String background) throws IOException {
        browser.emulate(scheme, width, 1400);
        until(() -> browser.evaluate("document.documentElement.scrollWidth <= innerWidth")
                .equals(true));
        assertThat(browser.evaluate("getComputedStyle(document.body).backgroundColor"))
                .isEqualTo(background);
        browser.screenshot(Tools.root().resolve("src-it/target/screenshots/" + scheme + "-" + width + ".png"));
    }
}
