package io.headgate.server.cli;

import io.headgate.core.config.AdminConfig;
import io.headgate.core.config.ListenerConfig;
import io.headgate.server.config.ConfigException;
import io.headgate.server.config.ConfigSource;
import io.netty.util.NetUtil;
import java.io.IOException;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import tools.jackson.databind.JsonNode;

/** What the commands that call the admin API share: finding it, and printing its answer. */
abstract class AdminCommand implements Callable<Integer> {
    static final Duration PATIENCE = Duration.ofSeconds(15);

    @Option(
            names = "--admin",
            paramLabel = "ADDRESS",
            description = "The admin port, as HOST:PORT or a URL. By default it is read from the config file.")
    private @Nullable String address;

    @Option(
            names = "--token",
            paramLabel = "TOKEN",
            description = "The admin token. By default it is HEADGATE_ADMIN_TOKEN, or is read from the config file.")
    private @Nullable String token;

    @Option(
            names = {"-c", "--config"},
            paramLabel = "FILE",
            description = "The gateway's config file. The default is ./channels.yaml.")
    private @Nullable Path config;

    @Option(names = "--ca-file", paramLabel = "FILE", description = "Certificates to trust for an https admin port.")
    private @Nullable Path caFile;

    @Option(names = "--json", description = "Print the admin API's answer as JSON.")
    private boolean json;

    abstract JsonNode ask(AdminClient admin) throws IOException;

    abstract String describe(JsonNode answer);

    boolean succeeded(JsonNode answer) {
        return true;
    }

    @Override
    public final Integer call() throws IOException {
        JsonNode answer = ask(client());
        System.out.println(json ? answer.toPrettyString() : describe(answer));
        return succeeded(answer) ? 0 : 1;
    }

    private AdminClient client() throws IOException {
        // A file that merely lies in this folder must not lend its token to some other address.
        AdminConfig admin = address != null && config == null ? AdminConfig.DEFAULT : configured();
        ListenerConfig.Tls tls = admin.listener().tls();
        Path trusted = caFile == null && tls != null ? Path.of(tls.certFile()) : caFile;
        String bearer = Stream.of(
                        token,
                        System.getenv("HEADGATE_ADMIN_TOKEN"),
                        admin.token() == null ? null : admin.token().value())
                .filter(candidate -> candidate != null && !candidate.isBlank())
                .findFirst()
                .map(String::strip)
                .orElse(null);
        return new AdminClient(
                url(address == null ? hostAndPort(admin.listener()) : address, trusted != null), bearer, trusted);
    }

    private AdminConfig configured() throws IOException {
        try {
            return ConfigSource.of(config, System.getenv()).loadAdmin();
        } catch (ConfigException e) {
            throw new IOException(
                    e.getMessage()
                            + "\nA running gateway keeps its last good config. Give its admin address with --admin.",
                    e);
        }
    }

    private static String hostAndPort(ListenerConfig listener) throws IOException {
        if (listener.port() == 0) {
            throw new IOException("The config lets the admin listener take any free port. Give it with --admin.");
        }
        return switch (listener.host()) {
            case "0.0.0.0", "::" -> "127.0.0.1:" + listener.port();
            default -> NetUtil.toSocketAddressString(listener.host(), listener.port());
        };
    }

    private static URI url(String address, boolean secure) throws IOException {
        String text = address.contains("://") ? address : (secure ? "https://" : "http://") + address;
        String advice = "--admin takes HOST:PORT or an http(s) URL, not \"" + address + "\".";
        try {
            URI url = new URI(text.replaceFirst("/+$", ""));
            if (url.getHost() == null
                    || url.getPort() > 0xFFFF
                    || !List.of("http", "https").contains(url.getScheme())) {
                throw new IOException(advice);
            }
            return url;
        } catch (URISyntaxException e) {
            throw new IOException(advice, e);
        }
    }
}
