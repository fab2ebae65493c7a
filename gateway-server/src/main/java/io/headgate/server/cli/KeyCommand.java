package io.headgate.server.cli;

import io.headgate.server.config.KeyHash;
import io.headgate.server.config.Names;
import java.security.SecureRandom;
import java.util.Base64;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** Makes a client key. Only its hash goes in the config, so the file can be kept in version control. */
@Command(
        name = "key",
        mixinStandardHelpOptions = true,
        description = "Makes a client key and prints the lines to add to channels.yaml.")
public final class KeyCommand implements Callable<Integer> {
    private static final int RANDOM_BYTES = 32;
    private static final SecureRandom RANDOM = new SecureRandom();

    @Spec
    @SuppressWarnings("NullAway.Init")
    private CommandSpec spec;

    @Parameters(arity = "0..1", paramLabel = "NAME", description = "The client's name (default: ${DEFAULT-VALUE}).")
    private String name = "my-app";

    @Override
    public Integer call() {
        if (!Names.isValid(name)) {
            throw new ParameterException(spec.commandLine(), "NAME is not usable: " + Names.RULE);
        }
        byte[] random = new byte[RANDOM_BYTES];
        RANDOM.nextBytes(random);
        String key = "hg-" + Base64.getUrlEncoder().withoutPadding().encodeToString(random);
        // Apart from the entry, so that output which is appended to the config does not hold the key.
        spec.commandLine()
                .getErr()
                .println("Give this key to the client. It is not stored and cannot be shown again:\n\n  " + key + "\n");
        spec.commandLine().getErr().flush();
        spec.commandLine().getOut().print("""
                # Add the client to channels.yaml. To rotate a key, list both hashes: key_sha256: [old, new]
                clients:
                  - name: "%s"
                    key_sha256: %s
                """.formatted(name, KeyHash.hex(key)));
        spec.commandLine().getOut().flush();
        return 0;
    }
}
