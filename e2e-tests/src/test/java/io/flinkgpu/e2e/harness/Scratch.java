package io.flinkgpu.e2e.harness;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.flink.util.FileUtils;

/**
 * Folders for what several test classes share, such as a cluster's files and generated tables. They
 * are deleted when the JVM ends. A folder for one class is a {@code @TempDir}.
 */
public final class Scratch {
    private Scratch() {}

    public static Path newFolder(String name) {
        try {
            Path folder = Files.createTempDirectory(name);
            Runtime.getRuntime()
                    .addShutdownHook(
                            new Thread(() -> FileUtils.deleteDirectoryQuietly(folder.toFile())));
            return folder;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The folder that a system property names, which is kept; without that property, a new one. */
    public static Path givenOrNewFolder(String property, String name) {
        String given = System.getProperty(property);
        return given == null ? newFolder(name) : Path.of(given).toAbsolutePath();
    }
}
