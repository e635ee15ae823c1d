package io.flinkgpu.formats.scan;

import java.util.List;
import org.apache.flink.annotation.Internal;

/**
 * What the footer of a Parquet or ORC file says of its structure.
 *
 * @param blocks its row groups or stripes, in their order
 */
@Internal
public record FileOutline(List<SchemaField> columns, List<Block> blocks) {
    /**
     * @param position the byte that decides to which range of the file the block belongs
     */
    public record Block(long position, long rows) {}
}
