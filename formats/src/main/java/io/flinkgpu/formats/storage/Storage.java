package io.flinkgpu.formats.storage;

import io.flinkgpu.formats.files.ByteSource;
import io.flinkgpu.formats.files.DataFile;
import io.flinkgpu.formats.s3.S3Store;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import org.apache.flink.annotation.Internal;

/**
 * Opens a file in the quickest way that its location allows: through the plugin's S3 client, as a
 * local file, or else through Flink's file system. A table's own access comes before all these.
 */
@Internal
public final class Storage {
    private Storage() {}

    /** Opens the file for one thread. The caller closes the result. */
    public static ByteSource open(DataFile file) throws IOException {
        if (file.opener() != null) {
            return new StreamByteSource(file.opener().open());
        }
        Optional<S3Store> s3 = S3Store.of(file.path());
        if (s3.isPresent()) {
            return s3.get().open(file);
        }
        Optional<Path> local = LocalByteSource.pathOf(file);
        return local.isPresent()
                ? new LocalByteSource(local.get(), file.length())
                : new StreamByteSource(file.path().getFileSystem().open(file.path()));
    }
}
