package io.flinkgpu.cli.script;

import io.flinkgpu.GpuOptions;
import java.util.Comparator;
import java.util.Optional;
import org.apache.commons.text.similarity.LevenshteinDistance;
import org.apache.flink.annotation.Internal;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigUtils;

/** Notices a mistyped option of the plugin, which Flink would ignore. */
@Internal
public final class OptionNames {
    private OptionNames() {}

    /** What to tell the user, if the key is under the plugin's prefixes and is no option. */
    public static Optional<String> mistake(String key) {
        if (!key.startsWith("table.gpu.") && !key.startsWith("taskmanager.gpu.")) {
            return Optional.empty();
        }
        return ConfigUtils.getAllConfigOptions(GpuOptions.class).stream()
                .map(ConfigOption::key)
                .min(
                        Comparator.comparing(
                                known ->
                                        LevenshteinDistance.getDefaultInstance().apply(known, key)))
                .filter(nearest -> !nearest.equals(key))
                .map(nearest -> "There is no option %s; the nearest is %s".formatted(key, nearest));
    }
}
