package io.flinkgpu.cli.install;

import io.flinkgpu.GpuOptions;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.apache.flink.configuration.TaskManagerOptions;
import org.apache.flink.util.FileUtils;

/**
 * The record of the jars and options that {@code install} added. It is kept under Flink's conf/, so
 * that {@code install --undo} can remove them.
 */
record Receipt(FlinkInstallation flink) {
    private static final String JARS = "jars.txt";
    private static final String BEFORE = "config.yaml.before";
    private static final String AFTER = "config.yaml.after";

    /**
     * The first release put the plugin's memory into Flink's off-heap size, and grew these totals.
     */
    private static final List<String> TOTALS =
            List.of(
                    TaskManagerOptions.TOTAL_PROCESS_MEMORY.key(),
                    TaskManagerOptions.TOTAL_FLINK_MEMORY.key());

    private static final List<String> HOST_MEMORY =
            List.of(
                    GpuOptions.HOST_MEMORY_SIZE.key(),
                    TaskManagerOptions.TASK_OFF_HEAP_MEMORY.key());

    private Path folder() {
        return flink.configFile().resolveSibling("flink-gpu-install");
    }

    Path backup() {
        return folder().resolve(BEFORE);
    }

    /** The list of jars is written last, and before anything else changes. */
    boolean exists() {
        return Files.exists(folder().resolve(JARS));
    }

    void write(ConfigFile after, List<Path> jars) throws IOException {
        Files.createDirectories(folder());
        // The options may hold secrets, so the copies get the file's permissions.
        for (String name : List.of(BEFORE, AFTER)) {
            Files.copy(
                    flink.configFile(),
                    folder().resolve(name),
                    StandardCopyOption.COPY_ATTRIBUTES,
                    StandardCopyOption.REPLACE_EXISTING);
        }
        Files.writeString(folder().resolve(AFTER), after.text());
        Files.write(
                folder().resolve(JARS), jars.stream().map(jar -> jar.toFile().getName()).toList());
    }

    /** The jars that were put into lib/. */
    List<Path> jars() throws IOException {
        return exists()
                ? Files.readAllLines(folder().resolve(JARS)).stream()
                        .filter(name -> name.endsWith(".jar"))
                        .map(name -> flink.lib().resolve(new File(name).getName()))
                        .toList()
                : List.of();
    }

    /** Today's configuration without the installation's edits. */
    ConfigFile configWithout() throws IOException {
        Predicate<String> kept = userOwnsMemory() ? PluginSettings::sizesMemory : key -> false;
        return exists()
                ? flink.config().reverting(read(BEFORE), read(AFTER), kept)
                : flink.config();
    }

    /**
     * Whether the user has edited the memory options so that the installation's cannot be taken out
     * of them. From then on all of them are left alone.
     */
    boolean userOwnsMemory() throws IOException {
        if (!exists()) {
            return false;
        }
        Map<String, String> installed = memory(read(AFTER));
        Map<String, String> before = memory(read(BEFORE));
        Map<String, String> now = memory(flink.config());
        if (installed.equals(before)) {
            return true;
        }
        // The file is as it was before if the installation was cut off.
        if (now.equals(installed) || now.equals(before)) {
            return false;
        }
        for (String key : installed.keySet()) {
            boolean written = !installed.get(key).equals(before.get(key));
            boolean edited = !installed.get(key).equals(now.get(key));
            // The user has sized the plugin's memory, or has divided up a total that was grown.
            if (written && (edited ? HOST_MEMORY.contains(key) : TOTALS.contains(key))) {
                return true;
            }
        }
        ConfigFile reverted = flink.config().reverting(read(BEFORE), read(AFTER), key -> false);
        return PluginSettings.layout(reverted.options()).isEmpty()
                && PluginSettings.layout(flink.options()).isPresent();
    }

    private static Map<String, String> memory(ConfigFile config) throws IOException {
        Map<String, String> options = config.options().toMap();
        options.keySet().removeIf(key -> !PluginSettings.sizesMemory(key));
        return options;
    }

    boolean isBackup(ConfigFile config) throws IOException {
        return read(BEFORE).equals(config);
    }

    private ConfigFile read(String name) throws IOException {
        return new ConfigFile(Files.readString(folder().resolve(name)));
    }

    void delete() throws IOException {
        Files.deleteIfExists(folder().resolve(JARS));
        FileUtils.deleteDirectory(folder().toFile());
    }
}
