package io.headgate.server.config;

import java.util.List;

/** A config that cannot be used. No problem's text holds a secret. */
public final class ConfigException extends Exception {
    private static final long serialVersionUID = 1;

    private final List<String> problems;

    ConfigException(List<String> problems) {
        super(String.join("\n", problems));
        this.problems = List.copyOf(problems);
    }

    /** One line each, such as {@code channels.yaml:7: channels[0].wieght: unknown key; did you mean "weight"?}. */
    public List<String> problems() {
        return problems;
    }
}
