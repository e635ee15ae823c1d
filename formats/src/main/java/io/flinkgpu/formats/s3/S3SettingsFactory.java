package io.flinkgpu.formats.s3;

import io.flinkgpu.runtime.service.Services;
import java.io.IOException;
import java.net.URI;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.annotation.Internal;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.fs.FileSystem;
import org.apache.flink.core.fs.FileSystemFactory;
import org.apache.flink.core.fs.UnsupportedFileSystemSchemeException;

/**
 * Captures the S3 settings of this process. It poses as a file system factory, because Flink hands
 * its configuration to each of those. That is the only way for a JobManager's settings to reach the
 * plugin other than the job graph, which must not hold secrets.
 */
@Internal
public final class S3SettingsFactory implements FileSystemFactory {
    /** What Flink has last told this process. */
    private static final class Current {
        volatile Map<String, S3Settings> byScheme = Map.of();
    }

    /**
     * Empty if the scheme is not one of S3's, or if Flink has not told this copy of the class,
     * which then must not guess at an endpoint.
     */
    static Optional<S3Settings> current(String scheme) {
        return Optional.ofNullable(current().byScheme.get(scheme));
    }

    private static Current current() {
        return Services.ofProcess().get(Current.class, Current::new);
    }

    @Override
    public void configure(Configuration config) {
        Map<String, String> options = config.toMap();
        current().byScheme =
                Map.of(
                        "s3",
                        S3Settings.of(options),
                        "s3a",
                        S3Settings.of(without("presto.s3.", options)),
                        "s3p",
                        S3Settings.of(without("fs.s3a.", options)));
    }

    /** Hadoop's file system does not read Presto's options, nor the other way round. */
    private static Map<String, String> without(String prefix, Map<String, String> options) {
        Map<String, String> rest = new HashMap<>(options);
        rest.keySet().removeIf(key -> key.startsWith(prefix));
        return rest;
    }

    @Override
    public String getScheme() {
        return "flink-gpu-settings";
    }

    @Override
    public FileSystem create(URI uri) throws IOException {
        throw new UnsupportedFileSystemSchemeException(getScheme() + " is not a file system");
    }
}
