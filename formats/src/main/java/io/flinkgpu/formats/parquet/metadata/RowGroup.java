package io.flinkgpu.formats.parquet.metadata;

import io.flinkgpu.formats.scan.ConstantColumns;
import io.flinkgpu.runtime.batch.PhysicalType;
import java.util.List;
import java.util.Optional;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.column.statistics.SizeStatistics;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;

/**
 * A row group of a Parquet file, with the column chunks that one scan reads from it.
 *
 * @param chunks one for each of the file's leaves
 */
@Internal
public record RowGroup(ParquetFile file, int index, long rows, List<ColumnChunkMetaData> chunks) {
    private static final int GUESSED_STRING_BYTES = 16;

    /** Those of the stored column at a position. */
    public List<ColumnChunkMetaData> chunksOf(int column) {
        int first =
                file.stored().stream()
                        .limit(column)
                        .mapToInt(before -> before.leaves().size())
                        .sum();
        return chunks.subList(first, first + file.stored().get(column).leaves().size());
    }

    public long storedBytes() {
        return chunks.stream().mapToLong(ColumnChunkMetaData::getTotalSize).sum();
    }

    /** About how many bytes a row takes in a batch; at least 1. */
    public long rowBytes() {
        long bytes = ConstantColumns.rowBytes(file.constants());
        List<StoredLeaf> leaves = file.leaves();
        for (int i = 0; i < chunks.size(); i++) {
            StoredLeaf leaf = leaves.get(i);
            PhysicalType type = PhysicalType.of(leaf.type());
            long valueBytes =
                    type == PhysicalType.BYTES
                            ? Integer.BYTES + stringBytes(chunks.get(i))
                            : type.width();
            int lists = leaf.descriptor().getMaxRepetitionLevel();
            double valuesInRow =
                    lists == 0
                            ? 1
                            : Math.min(
                                    (double) chunks.get(i).getValueCount() / Math.max(1, rows),
                                    Integer.MAX_VALUE);
            bytes +=
                    (long) Math.min(Math.ceil(valueBytes * valuesInRow), 1L << 40)
                            + (long) lists * Integer.BYTES;
        }
        return Math.max(1, bytes + file.stored().stream().mapToLong(RowGroup::unreadBytes).sum());
    }

    /** The fields that are not read still take room, as NULLs. */
    private static long unreadBytes(StoredColumn column) {
        return (leafCount(column.type()) - column.leaves().size()) * Long.BYTES;
    }

    private static long leafCount(LogicalType type) {
        return PhysicalType.isNested(type)
                ? PhysicalType.childTypes(type).stream().mapToLong(RowGroup::leafCount).sum()
                : 1;
    }

    /** Those of one value. */
    private static long stringBytes(ColumnChunkMetaData chunk) {
        SizeStatistics sizes = chunk.getSizeStatistics();
        Optional<Long> exact =
                sizes == null ? Optional.empty() : sizes.getUnencodedByteArrayDataBytes();
        long average =
                Math.max(0, exact.orElse(chunk.getTotalUncompressedSize()))
                        / Math.max(1, chunk.getValueCount());
        if (exact.isPresent()
                || chunk.getEncodings().stream().noneMatch(Encoding::usesDictionary)) {
            return Math.min(average, Integer.MAX_VALUE);
        }
        // A dictionary hides the length of the values. The least and the greatest are a sample.
        Statistics<?> statistics = chunk.getStatistics();
        long sampled =
                statistics != null && statistics.hasNonNullValue()
                        ? (statistics.getMinBytes().length + statistics.getMaxBytes().length) / 2
                        : GUESSED_STRING_BYTES;
        return Math.min(Math.max(average, sampled), Integer.MAX_VALUE);
    }
}
