package io.flinkgpu.formats.loader;

import io.flinkgpu.formats.files.DataFile;
import io.flinkgpu.formats.scan.DeletedRows;
import java.util.Optional;
import org.apache.flink.annotation.Internal;

/** Consecutive rows of a file, which Flink's reader can take if the decoder cannot. */
@Internal
public interface FileRowRange {
    DataFile file();

    /**
     * Why Flink's reader must take these rows. It completes a sentence that ends with "because".
     */
    Optional<String> fallbackReason();

    /** Those among these rows that the loader is to drop, whoever decodes them. */
    default DeletedRows deleted() {
        return DeletedRows.NONE;
    }
}
