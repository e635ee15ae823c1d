package io.flinkgpu.cli.install;

import static org.apache.flink.util.Preconditions.checkArgument;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.GlobalConfiguration;
import org.apache.flink.configuration.YamlParserUtils;
import org.apache.flink.util.FileUtils;
import org.jspecify.annotations.Nullable;
import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.api.lowlevel.Compose;
import org.snakeyaml.engine.v2.common.FlowStyle;
import org.snakeyaml.engine.v2.exceptions.Mark;
import org.snakeyaml.engine.v2.exceptions.YamlEngineException;
import org.snakeyaml.engine.v2.nodes.MappingNode;
import org.snakeyaml.engine.v2.nodes.Node;
import org.snakeyaml.engine.v2.nodes.NodeTuple;
import org.snakeyaml.engine.v2.nodes.ScalarNode;
import org.snakeyaml.engine.v2.nodes.SequenceNode;

/**
 * Reads and edits the text of Flink's config.yaml, with flat or nested keys. An edit leaves every
 * other byte alone, so the user's comments and layout survive.
 */
record ConfigFile(String text) {
    private static final String HEADING =
            "# Added by 'flink-gpu install', and removed by its --undo.\n";

    private static final String UNSAFE =
            "config.yaml cannot be edited safely: write each option once, in block style and with no aliases";

    /** The options, as Flink reads them. */
    Configuration options() throws IOException {
        Path folder = Files.createTempDirectory("flink-gpu-config");
        try {
            Files.writeString(folder.resolve(GlobalConfiguration.FLINK_CONF_FILENAME), text);
            return GlobalConfiguration.loadConfiguration(folder.toString());
        } catch (RuntimeException e) {
            String reason =
                    String.valueOf(Objects.requireNonNullElse(e.getCause(), e).getMessage());
            throw new IllegalArgumentException(
                    "Flink cannot read config.yaml: " + reason.strip().replaceAll("\\s+", " "));
        } finally {
            FileUtils.deleteDirectoryQuietly(folder.toFile());
        }
    }

    /** Sets options, each where it stands or else at the end. The values are strings or lists. */
    ConfigFile with(Map<String, Object> values) throws IOException {
        ConfigFile edited = this;
        Map<String, String> expected = options().toMap();
        for (Map.Entry<String, Object> entry : values.entrySet()) {
            String yaml = YamlParserUtils.toYAMLString(entry.getValue());
            edited = edited.set(entry.getKey(), ": " + yaml);
            expected.put(entry.getKey(), entry.getValue() instanceof String plain ? plain : yaml);
        }
        return edited.checkedAgainst(expected);
    }

    /**
     * Takes back the edits between two earlier versions, but for the keys to keep and the options
     * that were set again since.
     */
    ConfigFile reverting(ConfigFile before, ConfigFile after, Predicate<String> kept)
            throws IOException {
        if (equals(after)) {
            return before;
        }
        Map<String, String> old = before.options().toMap();
        Map<String, String> expected = options().toMap();
        ConfigFile edited = this;
        for (Map.Entry<String, String> written : after.options().toMap().entrySet()) {
            String key = written.getKey();
            if (kept.test(key)
                    || written.getValue().equals(old.get(key))
                    || !written.getValue().equals(expected.get(key))) {
                continue;
            }
            if (old.containsKey(key)) {
                edited = edited.set(key, before.afterKey(key));
                expected.put(key, old.get(key));
            } else {
                edited = edited.without(key);
                expected.remove(key);
            }
        }
        return new ConfigFile(edited.text.replace("\n" + HEADING, "")).checkedAgainst(expected);
    }

    private ConfigFile checkedAgainst(Map<String, String> expected) throws IOException {
        checkArgument(options().toMap().equals(expected), UNSAFE);
        return this;
    }

    private ConfigFile set(String key, String afterKey) {
        Optional<Entry> entry = find(key);
        if (entry.isPresent()) {
            NodeTuple own = entry.get().own();
            return splice(end(own.getKeyNode()), end(own.getValueNode()), afterKey);
        }
        String whole = text.isEmpty() || text.endsWith("\n") ? text : text + "\n";
        return new ConfigFile(
                whole + (text.contains(HEADING) ? "" : "\n" + HEADING) + key + afterKey + "\n");
    }

    private String afterKey(String key) {
        NodeTuple own = find(key).orElseThrow().own();
        return text.substring(end(own.getKeyNode()), end(own.getValueNode()));
    }

    private ConfigFile without(String key) {
        return find(key)
                .map(Entry::branch)
                .map(
                        branch -> {
                            int from =
                                    text.lastIndexOf(
                                                    '\n',
                                                    offset(branch.getKeyNode().getStartMark()))
                                            + 1;
                            int newline = text.indexOf('\n', end(branch.getValueNode()));
                            return splice(from, newline < 0 ? text.length() : newline + 1, "");
                        })
                .orElse(this);
    }

    private ConfigFile splice(int from, int to, String replacement) {
        return new ConfigFile(text.substring(0, from) + replacement + text.substring(to));
    }

    /**
     * @param branch the outermost entry that holds nothing else, since Flink refuses an empty one
     */
    private record Entry(NodeTuple own, NodeTuple branch) {}

    private Optional<Entry> find(String key) {
        try {
            return new Compose(LoadSettings.builder().build())
                    .composeString(text)
                    .flatMap(root -> find(root, key, null));
        } catch (YamlEngineException e) {
            throw new IllegalArgumentException(UNSAFE);
        }
    }

    private static Optional<Entry> find(Node node, String key, @Nullable NodeTuple parent) {
        Optional<Entry> last = Optional.empty();
        if (node instanceof MappingNode mapping) {
            for (NodeTuple tuple : mapping.getValue()) {
                String name =
                        tuple.getKeyNode() instanceof ScalarNode scalar ? scalar.getValue() : "";
                NodeTuple branch =
                        parent != null && mapping.getValue().size() == 1 ? parent : tuple;
                Optional<Entry> earlier = last;
                if (key.equals(name) && !(tuple.getValueNode() instanceof MappingNode)) {
                    last = Optional.of(new Entry(tuple, branch));
                } else if (key.startsWith(name + ".")) {
                    last =
                            find(tuple.getValueNode(), key.substring(name.length() + 1), branch)
                                    .or(() -> earlier);
                }
            }
        }
        return last;
    }

    /** Where a node's own text ends. The parser counts what follows a block as a part of it. */
    private int end(Node node) {
        if (node instanceof SequenceNode list && list.getFlowStyle() == FlowStyle.BLOCK) {
            return end(list.getValue().get(list.getValue().size() - 1));
        }
        if (node instanceof MappingNode map && map.getFlowStyle() == FlowStyle.BLOCK) {
            return end(map.getValue().get(map.getValue().size() - 1).getValueNode());
        }
        return text.substring(0, offset(node.getEndMark())).stripTrailing().length();
    }

    private int offset(Optional<Mark> mark) {
        return text.offsetByCodePoints(0, mark.orElseThrow().getIndex());
    }
}
