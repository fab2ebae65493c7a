package io.headgate.server.config;

import io.headgate.core.config.Secret;
import java.io.IOException;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Keys, and the files that settings name. No message here quotes a key. */
final class Secrets {
    private static final Pattern PRINTABLE = Pattern.compile("[ -~]+");

    /** Tells a path from a key that was typed where its file's name belongs. */
    private static final Pattern LOOKS_LIKE_A_PATH = Pattern.compile("[./].*|.*\\.\\w{2,4}|.{1,31}");

    private Secrets() {}

    /** The secret under {@code key}, or in the file named under {@code key_file}. */
    static @Nullable Secret inlineOrFile(Section section, String key) {
        Setting inline = section.get(key);
        Setting file = section.get(key + "_file");
        if (inline.isGiven() && file.isGiven()) {
            file.problem("`" + key + "` is set as well; keep one of the two");
        }
        return inline.isGiven() ? inline(inline) : fromFile(file);
    }

    static boolean isGiven(Section section, String key) {
        return section.get(key).isGiven() || section.get(key + "_file").isGiven();
    }

    static @Nullable Secret inline(Setting setting) {
        String text = textIfAtHand(setting);
        return text == null ? null : checked(text, setting);
    }

    static @Nullable Secret fromFile(Setting setting) {
        String text = contents(setting, path(setting, textIfAtHand(setting)));
        return text == null ? null : checked(text, setting);
    }

    static Secret checked(String value, Setting where) {
        if (!PRINTABLE.matcher(value).matches()) {
            where.problem("the value holds a line break or a character outside ASCII, such as a curly quote;"
                    + " paste it again as one plain line");
        }
        return new Secret(value);
    }

    /** The absolute path of a readable PEM file with a block of this kind, such as "CERTIFICATE". */
    static @Nullable String pemFile(Setting setting, String kind) {
        Path path = path(setting, textIfAtHand(setting));
        String text = contents(setting, path);
        if (text != null
                && !Pattern.compile("-----END [A-Z ]*" + kind + "-----")
                        .matcher(text)
                        .find()) {
            setting.problem("the file has no whole " + kind + " block; give a PEM file that does");
        }
        return path == null ? null : path.toString();
    }

    /** {@code text} as an absolute path, starting from the config file's folder. */
    static @Nullable Path path(Setting setting, @Nullable String text) {
        if (text == null) {
            return null;
        }
        if (text.startsWith("~")) {
            setting.problem("~ is not expanded; write ${HOME}");
        }
        try {
            return setting.loading().directory().resolve(text).normalize();
        } catch (InvalidPathException invalid) {
            setting.problem("is not a valid path: " + invalid.getReason());
            return null;
        }
    }

    private static @Nullable String textIfAtHand(Setting setting) {
        return Variables.expand(setting, setting.loading().needsSecrets());
    }

    private static @Nullable String contents(Setting setting, @Nullable Path path) {
        if (path == null) {
            return null;
        }
        String trouble = "it is empty";
        try {
            String text = setting.loading().inputs().read(path).strip();
            if (!text.isEmpty()) {
                return text;
            }
        } catch (IOException unreadable) {
            trouble = InputFiles.explain(unreadable);
        }
        if (setting.loading().needsSecrets()) {
            boolean shown =
                    LOOKS_LIKE_A_PATH.matcher(String.valueOf(setting.text())).matches();
            setting.problem("cannot use " + (shown ? path : "the file") + ": " + trouble);
        }
        return null;
    }
}
