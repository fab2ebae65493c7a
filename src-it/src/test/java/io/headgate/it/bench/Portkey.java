package io.headgate.it.bench;

import io.headgate.sim.traffic.SimCall;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/** Portkey's gateway: it balances by the providers' limits, and each provider falls back on the other. */
final class Portkey implements Contender {
    /** Portkey has no setting for the address to listen on, and would take every interface. */
    private static final String LOOPBACK_ONLY = """
            const server = require('net').Server.prototype, listen = server.listen;
            server.listen = function (port, ...rest) {
              return listen.call(this, port, '127.0.0.1', rest.find(each => typeof each === 'function'));
            };
            """;

    @Override
    public String name() {
        return "Portkey";
    }

    @Override
    public Server start(List<Upstream> upstreams, Path dir) throws IOException, InterruptedException {
        int port = Server.freePort();
        Files.writeString(dir.resolve("loopback.cjs"), LOOPBACK_ONLY);
        ProcessBuilder program =
                new ProcessBuilder(Server.program("PORTKEY", "gateway"), "--port=" + port, "--headless");
        program.environment().putAll(Map.of("NODE_ENV", "production", "NODE_OPTIONS", "--require ./loopback.cjs"));
        return Server.start(program, dir, port);
    }

    @Override
    public Map<String, String> headers(SimCall call, List<Upstream> upstreams) {
        ObjectNode config = JsonNodeFactory.instance.objectNode();
        config.putObject("strategy").put("mode", "loadbalance");
        ArrayNode groups = config.putArray("targets");
        for (int first = 0; first < upstreams.size(); first++) {
            ObjectNode group =
                    groups.addObject().put("weight", upstreams.get(first).tpm());
            group.putObject("strategy").put("mode", "fallback");
            ArrayNode targets = group.putArray("targets");
            for (int next = 0; next < upstreams.size(); next++) {
                URI baseUrl = upstreams.get((first + next) % upstreams.size()).baseUrl();
                targets.addObject()
                        .put("provider", "openai")
                        .put("api_key", "simulated")
                        .put("custom_host", baseUrl.toString());
            }
        }
        return Map.of("x-portkey-config", config.toString());
    }
}
