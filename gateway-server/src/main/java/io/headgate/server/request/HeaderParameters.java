package io.headgate.server.request;

import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads the {@code ; name=value} parameters of a Content-Type or Content-Disposition, refusing any doubtful form. */
final class HeaderParameters {
    private static final int MAX_VALUE_CHARS = 200;
    private static final Pattern NEXT = Pattern.compile(
            "\\G[ \\t]*+;[ \\t]*+([\\w*-]++)=(?:\"((?:[^\"\\\\]++|\\\\.)*+)\"|([^\\s;\"\\\\]++))[ \\t]*+",
            Pattern.DOTALL);

    private HeaderParameters() {}

    /** The value of the one parameter of this name. Two parsers must not be able to find different ones. */
    static String only(String name, String header) throws RefusedException {
        List<String> values = new ArrayList<>(1);
        int end = Math.max(0, header.indexOf(';'));
        boolean doubtful = false;
        for (Matcher next = NEXT.matcher(header).region(end, header.length()); next.find(); end = next.end()) {
            String found = next.group(1).toLowerCase(Locale.ROOT);
            doubtful |= found.startsWith(name + "*");
            if (found.equals(name)) {
                values.add(requireNonNullElse(next.group(2), next.group(3)));
            }
        }
        if (doubtful
                || end < header.length()
                || values.size() != 1
                || !values.getFirst().matches("[^\\\\]+")) {
            throw RefusedException.badRequest(
                    "The multipart header " + Refusal.quote(header) + " must have exactly one plain '" + name + "'.");
        }
        if (values.getFirst().length() > MAX_VALUE_CHARS) {
            throw RefusedException.badRequest(
                    "A multipart '" + name + "' is longer than " + MAX_VALUE_CHARS + " characters.");
        }
        return values.getFirst();
    }
}
