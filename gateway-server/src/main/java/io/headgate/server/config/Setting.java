package io.headgate.server.config;

import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;
import org.yaml.snakeyaml.nodes.Tag;

/** A place in the config, which may be empty. It reports at most one problem, as later ones follow from the first. */
final class Setting {
    /** Providers' keys are longer than this, so a message can quote a value without giving away a misplaced key. */
    private static final Pattern QUOTABLE = Pattern.compile("[^\\p{Cntrl}]{1,31}|\\$\\{\\w+}");

    private final Loading loading;
    private final @Nullable Setting parent;
    private final String path;
    private final int line;
    private final @Nullable Node node;
    private boolean misshapen;
    private boolean reported;

    private Setting(Loading loading, @Nullable Setting parent, String path, int line, @Nullable Node node) {
        this.loading = loading;
        this.parent = parent;
        this.path = path;
        this.line = line;
        this.node = node == null || node.getTag().equals(Tag.NULL) ? null : node;
    }

    static Setting root(Loading loading, Node document) {
        return new Setting(loading, null, "", lineOf(document), document);
    }

    Loading loading() {
        return loading;
    }

    int line() {
        return line;
    }

    boolean isGiven() {
        return node != null;
    }

    boolean isMap() {
        return node instanceof MappingNode;
    }

    boolean hasAnchor() {
        return node != null && node.getAnchor() != null;
    }

    void problem(String message) {
        if (!reported && !(parent != null && parent.misshapen)) {
            reported = true;
            loading.report(line, path, message);
        }
    }

    /** Reports a value that is not what the setting takes. */
    void expected(String what) {
        problem("expected " + what + ", but found " + quoted());
    }

    /** Reports a value that is not one of {@code known}, such as a provider's name. */
    void unknown(String kind, String value, Collection<String> known) {
        problem("unknown " + kind + " " + quoted() + "; " + Suggestions.advise(value, known));
    }

    /** The value as it was typed, with its variables not filled in, in a form that is safe to print. */
    String quoted() {
        if (node instanceof ScalarNode scalar) {
            return quote(scalar.getValue());
        }
        return node == null ? "nothing" : isMap() ? "a map" : "a list";
    }

    static String quote(String text) {
        return QUOTABLE.matcher(text).matches() ? '"' + text + '"' : "(" + text.length() + " characters, not shown)";
    }

    /** The value as it was typed; null if there is none. */
    @Nullable
    String raw() {
        if (node instanceof ScalarNode scalar && !scalar.getTag().getValue().startsWith("!")) {
            return scalar.getValue();
        }
        if (node instanceof ScalarNode) {
            problem("put quotes around a value that starts with !");
        } else if (node != null) {
            expected("one value");
        }
        return null;
    }

    /** The value with its variables filled in and no space around it; null if that leaves nothing. */
    @Nullable
    String text() {
        return Variables.expand(this, true);
    }

    /** The items of a list. Anything else is a list of one. */
    List<Setting> items() {
        if (!(node instanceof SequenceNode sequence)) {
            return node == null ? List.of() : List.of(this);
        }
        List<Setting> items = new ArrayList<>();
        for (Node item : sequence.getValue()) {
            items.add(new Setting(loading, this, path + "[" + items.size() + "]", lineOf(item), item));
        }
        return items;
    }

    /** A list of maps, such as the channels. */
    List<Section> listOfSections() {
        if (node != null && !(node instanceof SequenceNode)) {
            problem("expected a list; start each entry with `- name: ...`");
            return List.of();
        }
        return items().stream().map(Setting::section).toList();
    }

    /** The entries of a map whose keys the operator chooses, in the order written. */
    Map<String, Setting> entries() {
        Map<String, Setting> entries = new LinkedHashMap<>();
        if (!(node instanceof MappingNode mapping)) {
            if (node != null) {
                problem("expected `key: value` pairs, with a space after each colon");
                misshapen = true;
            }
            return entries;
        }
        for (NodeTuple tuple : mapping.getValue()) {
            int keyLine = lineOf(tuple.getKeyNode());
            if (!(tuple.getKeyNode() instanceof ScalarNode key)) {
                loading.report(keyLine, path, "expected a name before the colon, but found a list or a map");
                continue;
            }
            Setting entry = child(key.getValue().strip(), keyLine, tuple.getValueNode());
            Setting earlier = entries.putIfAbsent(key.getValue().strip(), entry);
            if (earlier != null) {
                entry.problem("is already set on line " + earlier.line + "; remove one of the two");
            }
        }
        return entries;
    }

    /** A map with a fixed set of keys. */
    Section section() {
        Section section = new Section(this);
        if (isMap()) {
            loading.opened(section);
        }
        return section;
    }

    /** The place where {@code key} would be. */
    Setting missing(String key) {
        return child(key, line, null);
    }

    private Setting child(String key, int keyLine, @Nullable Node value) {
        // A missing space makes one key of `api_key:sk-...`, and a stray comma makes a key of a value.
        int colon = key.indexOf(':');
        boolean bare = value instanceof ScalarNode scalar && scalar.getValue().isEmpty();
        String name = bare && colon >= 0 ? key.substring(0, colon) + ":..." : key;
        boolean shown = bare ? QUOTABLE.matcher(name).matches() : name.chars().noneMatch(Character::isISOControl);
        return new Setting(loading, this, (path.isEmpty() ? "" : path + ".") + (shown ? name : "..."), keyLine, value);
    }

    private static int lineOf(Node node) {
        return node.getStartMark() == null ? 0 : node.getStartMark().getLine() + 1;
    }
}
