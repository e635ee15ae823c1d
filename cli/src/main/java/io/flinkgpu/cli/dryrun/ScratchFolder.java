package io.flinkgpu.cli.dryrun;

import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.apache.flink.annotation.Internal;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ConfigurationUtils;
import org.apache.flink.util.FileUtils;
import org.apache.flink.util.ShutdownHookUtil;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A private folder under Flink's {@code io.tmp.dirs}. It is deleted on closing, or on Ctrl-C. */
@Internal
public final class ScratchFolder implements Closeable {
    private static final Logger LOG = LoggerFactory.getLogger(ScratchFolder.class);
    private static final String NAME = "scratch folder";

    private final Path path;
    private final Thread deletion;

    public ScratchFolder(Map<String, String> options) throws IOException {
        Path parent =
                Path.of(ConfigurationUtils.parseTempDirectories(Configuration.fromMap(options))[0]);
        Path folder = Files.createTempDirectory(Files.createDirectories(parent), "flink-gpu-");
        this.path = folder;
        this.deletion =
                ShutdownHookUtil.addShutdownHook(
                        () -> FileUtils.deleteDirectory(folder.toFile()), NAME, LOG);
    }

    public Path path() {
        return path;
    }

    @Override
    public void close() throws IOException {
        FileUtils.deleteDirectory(path.toFile());
        ShutdownHookUtil.removeShutdownHook(deletion, NAME, LOG);
    }
}
