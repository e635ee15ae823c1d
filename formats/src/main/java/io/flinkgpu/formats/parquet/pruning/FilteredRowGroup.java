package io.flinkgpu.formats.parquet.pruning;

import static java.util.Objects.requireNonNull;

import io.flinkgpu.formats.parquet.metadata.StoredLeaf;
import io.flinkgpu.formats.pruning.ValueSummary;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.hadoop.metadata.ParquetMetadata;

/**
 * Tests one row group against one filter. It starts from the footer's statistics, and a caller can
 * add what a dictionary, page index or Bloom filter shows about a column. Columns are known by
 * their position in the filter. It serves one thread.
 */
final class FilteredRowGroup {
    private final RowGroupFilter filter;
    private final StoredLeaf.Finder finder;
    private final BlockMetaData block;
    private final String writer;
    private final boolean utcTimestamps;
    private final Map<Integer, ValueSummary> summaries = new HashMap<>();

    /**
     * @param finder for the footer's schema
     */
    FilteredRowGroup(
            RowGroupFilter filter,
            ParquetMetadata footer,
            StoredLeaf.Finder finder,
            int index,
            boolean utcTimestamps) {
        this.filter = filter;
        this.finder = finder;
        this.block = footer.getBlocks().get(index);
        this.writer = Objects.requireNonNullElse(footer.getFileMetaData().getCreatedBy(), "");
        this.utcTimestamps = utcTimestamps;
    }

    FilteredRowGroup(
            RowGroupFilter filter, ParquetMetadata footer, int index, boolean utcTimestamps) {
        this(
                filter,
                footer,
                new StoredLeaf.Finder(footer.getFileMetaData().getSchema()),
                index,
                utcTimestamps);
    }

    /** What the footer says about a column. */
    ValueSummary summary(int position) {
        return summaries.computeIfAbsent(
                position,
                unused ->
                        ChunkSummary.of(
                                filter.columns().get(position),
                                finder,
                                block,
                                writer,
                                utcTimestamps));
    }

    /** Whether Flink reads the column as it is stored, which holds where its bounds are trusted. */
    boolean isTrusted(int position) {
        return summary(position).bounds() != null;
    }

    /** The chunk of a trusted column. */
    ColumnChunkMetaData chunk(int position) {
        return requireNonNull(
                requireNonNull(finder.find(filter.columns().get(position))).chunk(block));
    }

    /** The summary of some of a trusted column's rows, whose stored values lie in a range. */
    ValueSummary narrowed(int position, boolean mayHoldNull, Statistics<?> range) {
        LogicalType type = filter.columns().get(position).type();
        return new ValueSummary(
                mayHoldNull, true, ChunkSummary.bounds(type, range, writer, utcTimestamps));
    }

    /** Whether a row may pass by the footer alone. */
    boolean mayPass() {
        return ValueSummary.mayPass(filter.conjuncts(), this::summary);
    }

    /** Whether a row may pass of which one column has a narrower summary. */
    boolean mayPass(int position, ValueSummary narrower) {
        return ValueSummary.mayPass(
                filter.conjuncts(), other -> other == position ? narrower : summary(other));
    }
}
