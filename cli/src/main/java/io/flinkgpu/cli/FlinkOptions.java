package io.flinkgpu.cli;

import static java.util.Objects.requireNonNull;

import io.flinkgpu.benchmarks.session.EmbeddedOptions;
import io.flinkgpu.cli.script.OptionValues;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.flink.configuration.ConfigConstants;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.fs.FileSystem;
import org.apache.flink.core.plugin.PluginUtils;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/**
 * The command-line option {@code -D KEY=VALUE}, which passes Flink options to the commands that
 * plan or run SQL.
 */
final class FlinkOptions {
    @Spec(Spec.Target.MIXEE)
    @Nullable CommandSpec spec;

    final Map<String, String> values = new LinkedHashMap<>();

    @Option(
            names = "-D",
            paramLabel = "KEY=VALUE",
            description =
                    "A Flink option for the session and any embedded cluster. May be repeated.")
    void set(Map<String, String> given) {
        for (Map.Entry<String, String> option : given.entrySet()) {
            OptionValues.mistake(option.getKey(), option.getValue())
                    .ifPresent(
                            mistake -> {
                                throw new ParameterException(
                                        requireNonNull(spec).commandLine(), mistake);
                            });
        }
        values.putAll(given);
    }

    /**
     * The options of a session with the plugin. File systems get them too, as in Flink's own
     * processes.
     */
    Map<String, String> forScripts() {
        Map<String, String> options = EmbeddedOptions.plugin();
        options.putAll(values);
        Configuration config = Configuration.fromMap(options);
        // Flink's default is whatever lies in ./plugins.
        boolean hasPlugins = System.getenv(ConfigConstants.ENV_FLINK_PLUGINS_DIR) != null;
        FileSystem.initialize(
                config, hasPlugins ? PluginUtils.createPluginManagerFromRootFolder(config) : null);
        return options;
    }
}
