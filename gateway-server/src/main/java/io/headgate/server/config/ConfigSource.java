package io.headgate.server.config;

import io.headgate.core.config.AdminConfig;
import io.headgate.core.config.GatewayConfig;
import io.headgate.core.config.Policy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Where the config comes from: a file, or with none, the providers' usual key variables. */
public final class ConfigSource {
    private static final Path DEFAULT_FILE = Path.of("channels.yaml");

    private final @Nullable Path file;
    private final Map<String, String> env;
    private volatile InputFiles lastInputs = new InputFiles();

    private ConfigSource(@Nullable Path file, Map<String, String> env) {
        this.file = file;
        this.env = Map.copyOf(env);
    }

    /** Uses {@code explicit}, or else ./channels.yaml if it is there. */
    public static ConfigSource of(@Nullable Path explicit, Map<String, String> env) {
        return new ConfigSource(explicit == null && !Files.notExists(DEFAULT_FILE) ? DEFAULT_FILE : explicit, env);
    }

    public @Nullable Path file() {
        return file;
    }

    public GatewayConfig load() throws ConfigException {
        Loading loading = new Loading(file, env, true);
        try {
            return loading.finish(GatewayReader.read(root(loading)));
        } finally {
            lastInputs = loading.inputs();
        }
    }

    /** The policy alone, for a run that calls no provider: keys and certificates need not be at hand. */
    public Policy loadPolicy() throws ConfigException {
        Loading loading = new Loading(file, env, false);
        return loading.finish(GatewayReader.read(root(loading)).policy());
    }

    /** The admin section alone, for a client of the admin API. A token that is not at hand is null. */
    public AdminConfig loadAdmin() throws ConfigException {
        if (file == null) {
            return AdminConfig.DEFAULT;
        }
        Loading loading = new Loading(file, env, false);
        Section root = root(loading);
        root.ignoreUnknownKeys();
        return loading.finish(ListenerReader.admin(root.get("admin").section()));
    }

    /** The files that the last {@link #load} read or tried to, whether or not it succeeded. */
    InputFiles lastInputs() {
        return lastInputs;
    }

    private Section root(Loading loading) throws ConfigException {
        return Setting.root(
                        loading,
                        file == null
                                ? KeyVariables.asDocument(env, loading.needsSecrets())
                                : YamlFile.read(file, loading.inputs()))
                .section();
    }
}
