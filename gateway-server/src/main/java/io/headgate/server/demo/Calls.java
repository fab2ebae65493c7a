package io.headgate.server.demo;

import io.headgate.core.provider.Api;
import io.headgate.server.Gateway;
import io.headgate.sim.http.Destination;
import io.headgate.sim.http.LoadDriver;
import io.headgate.sim.provider.Latency;
import io.headgate.sim.provider.Work;
import io.headgate.sim.traffic.Flow;
import io.headgate.sim.traffic.SimCall;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/** What the demo's and the rehearsal's clients have in common. */
final class Calls {
    private static final Duration LONGEST_WARM_UP = Duration.ofSeconds(10);

    private Calls() {}

    static Destination through(Gateway gateway, String client) {
        URI baseUrl = URI.create("http://127.0.0.1:" + gateway.proxyAddress().getPort() + "/v1");
        return Destination.of(baseUrl, DemoConfig.keyOf(client));
    }

    /** One streamed call and one whole, which load the code on both ends. */
    static void warmUp(Destination destination) throws InterruptedException {
        List<SimCall> calls = Stream.of(false, true)
                .map(streamed -> new Work(1, 1, 1, streamed))
                .map(work -> new SimCall(0, DemoConfig.WEB, "", Api.CHAT, Flow.MODEL, work, SimCall.PATIENT))
                .toList();
        LoadDriver.run(calls, _ -> destination, Latency.TYPICAL, LONGEST_WARM_UP);
    }
}
