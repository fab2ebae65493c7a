package io.headgate.server.config;

import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Path;
import java.util.List;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.composer.Composer;
import org.yaml.snakeyaml.error.Mark;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.parser.ParserImpl;
import org.yaml.snakeyaml.reader.ReaderException;
import org.yaml.snakeyaml.reader.StreamReader;
import org.yaml.snakeyaml.resolver.Resolver;

/** Parses the config file. SnakeYAML's own messages quote the line, which may hold a key, so they are reworded. */
final class YamlFile {
    private YamlFile() {}

    static Node read(Path file, InputFiles inputs) throws ConfigException {
        Node root;
        try {
            root = compose(inputs.readDocument(file));
        } catch (IOException unreadable) {
            throw refusal(file + ": cannot be read: " + InputFiles.explain(unreadable));
        } catch (MarkedYAMLException malformed) {
            Mark mark = malformed.getProblemMark();
            throw refusal("%s:%d: not valid YAML at column %d: %s"
                    .formatted(file, mark.getLine() + 1, mark.getColumn() + 1, explain(malformed, inputs.document())));
        } catch (ReaderException unprintable) {
            throw refusal("%s: holds the control character U+%04X; remove it, and save the file as UTF-8"
                    .formatted(file, unprintable.getCodePoint()));
        } catch (YAMLException beyondLimits) {
            throw refusal(file + ": not valid YAML: " + beyondLimits.getMessage());
        }
        if (root == null) {
            throw refusal(file + ": the file is empty; it needs at least `channels`");
        }
        return root;
    }

    private static Node compose(String text) {
        LoaderOptions options = new LoaderOptions();
        options.setMergeOnCompose(true);
        options.setCodePointLimit(InputFiles.MAX_BYTES);
        // Every client may use an anchor. The readers go to a fixed depth, so aliases cannot multiply.
        options.setMaxAliasesForCollections(Integer.MAX_VALUE);
        ParserImpl parser = new ParserImpl(new StreamReader(new StringReader(text)), options);
        return new Composer(parser, new Resolver(), options) {
            // SnakeYAML would merge a map into itself for ever.
            @Override
            protected void composeMappingChildren(List<NodeTuple> children, MappingNode map) {
                super.composeMappingChildren(children, map);
                if (map.isTwoStepsConstruction()) {
                    throw new YAMLException("the block on line "
                            + (map.getStartMark().getLine() + 1) + " refers to its own anchor; remove that reference");
                }
            }
        }.getSingleNode();
    }

    private static String explain(MarkedYAMLException malformed, String document) {
        String problem = malformed.getProblem();
        String context = String.valueOf(malformed.getContext());
        if (context.contains("alias") || problem.contains("undefined alias")) {
            return "no anchor has this name; put quotes around a value that starts with *, such as \"*\"";
        }
        if (context.contains("tag") || problem.contains("tag")) {
            return "put quotes around a value that starts with !";
        }
        if (context.contains("flow") && problem.endsWith("{")) {
            return "inside {...} or [...], put quotes around a variable: \"${NAME}\"";
        }
        if (context.contains("double-quoted")) {
            return "a backslash in double quotes starts an escape; use single quotes";
        }
        if (problem.contains("TAB")) {
            return "a tab cannot be used here; indent with spaces";
        }
        if (problem.contains("another document")) {
            return "a second document starts here; remove the ---";
        }
        if (problem.contains("'`'")) {
            return "a line cannot start with `; remove the Markdown fence";
        }
        Mark start = malformed.getContextMark();
        String where = start == null ? "" : " (" + context + " that starts on line " + (start.getLine() + 1) + ")";
        return problem + where + "; " + usualCause(document);
    }

    private static String usualCause(String document) {
        int noBreakSpace = document.indexOf('\u00A0');
        return noBreakSpace < 0
                ? "check the indentation, the quotes and the space after each colon"
                : "line " + document.substring(0, noBreakSpace + 1).lines().count()
                        + " has a no-break space, which YAML does not take for a space; retype it";
    }

    private static ConfigException refusal(String problem) {
        return new ConfigException(List.of(problem));
    }
}
