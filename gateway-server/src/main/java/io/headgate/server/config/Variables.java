package io.headgate.server.config;

import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Fills in {@code ${NAME}} and {@code ${NAME:-default}} after parsing, so a variable's text is never read as YAML. */
final class Variables {
    private static final Pattern REFERENCE = Pattern.compile("(\\$\\$\\{)|\\$\\{(?:(\\w+)(?::-([^{}]*))?})?");
    private static final Pattern UNBRACED = Pattern.compile("\\$[A-Z_][A-Z0-9_]*");

    private Variables() {}

    /** The setting's text, stripped; null if it is empty or a variable is missing. */
    static @Nullable String expand(Setting setting, boolean mustBeSet) {
        String text = setting.raw();
        if (text != null && text.contains("$")) {
            text = substitute(setting, text, mustBeSet);
        }
        return text == null || text.isBlank() ? null : text.strip();
    }

    private static @Nullable String substitute(Setting setting, String text, boolean mustBeSet) {
        if (UNBRACED.matcher(text).matches()) {
            setting.problem("a variable needs braces: ${NAME}");
            return null;
        }
        StringBuilder expanded = new StringBuilder();
        Matcher reference = REFERENCE.matcher(text);
        while (reference.find()) {
            String value = reference.group(1) != null ? "${" : value(setting, reference, mustBeSet);
            if (value == null) {
                return null;
            }
            reference.appendReplacement(expanded, Matcher.quoteReplacement(value));
        }
        return reference.appendTail(expanded).toString();
    }

    private static @Nullable String value(Setting setting, Matcher reference, boolean mustBeSet) {
        String name = reference.group(2);
        if (name == null) {
            setting.problem("write a variable as ${NAME} or ${NAME:-default}, and a literal ${ as $${");
            return null;
        }
        String value = setting.loading().variable(name);
        if (value == null && reference.group(3) == null && mustBeSet) {
            setting.problem("the environment variable " + name + " is not set, or is empty; set it");
        }
        return value == null ? reference.group(3) : value;
    }
}
