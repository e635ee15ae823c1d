package io.flinkgpu.formats.loader;

import io.flinkgpu.formats.files.DataFile;
import io.flinkgpu.formats.scan.DeletedRows;
import java.util.Optional;
import org.apache.flink.annotation.Internal;

/**
 * Consecutive rows of a file, and whether the GPU may decode them. Both the pieces that are fetched
 * and the blocks that are decoded are such ranges.
 */
@Internal
public interface FileRowRange {
    DataFile file();

    /**
     * Why Flink's reader must read these rows, or nothing if the GPU may. The text is logged after
     * the word "because".
     */
    Optional<String> fallbackReason();

    /** The rows of this range that the table has deleted. The loader drops them after decoding. */
    default DeletedRows deleted() {
        return DeletedRows.NONE;
    }
}
