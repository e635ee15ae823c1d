package io.flinkgpu.formats.parquet;

import static java.util.Objects.requireNonNull;

import io.flinkgpu.formats.files.ByteSource;
import io.flinkgpu.formats.files.DataFile;
import io.flinkgpu.formats.scan.Bounds;
import io.flinkgpu.formats.scan.ValueSummary;
import io.flinkgpu.runtime.expression.Expression;
import io.flinkgpu.runtime.expression.Expression.Call;
import io.flinkgpu.runtime.expression.Expression.ColumnReference;
import io.flinkgpu.runtime.expression.Expression.Literal;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.IntFunction;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.hadoop.metadata.ParquetMetadata;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Looks for the values that a filter names in a row group's dictionaries, page indexes and Bloom
 * filters. Those show the gaps within a column's range.
 */
final class ValueLookup {
    private static final Logger LOG = LoggerFactory.getLogger(ValueLookup.class);

    /** Comparing a column's pieces with more values than this takes longer than decoding it. */
    private static final int MOST_COMPARISONS = 1 << 14;

    private final RowGroupFilter filter;
    private final boolean utcTimestamps;

    /** For each column, how many values {@code =} and {@code IN} name. */
    private final Map<Integer, Integer> named = new TreeMap<>();

    ValueLookup(RowGroupFilter filter, boolean utcTimestamps) {
        this.filter = filter;
        this.utcTimestamps = utcTimestamps;
        filter.conjuncts().forEach(this::countNamedValues);
    }

    private void countNamedValues(Expression condition) {
        if (!(condition instanceof Call call)) {
            return;
        }
        List<Expression> arguments = call.arguments();
        if (call.function().equals("AND") || call.function().equals("OR")) {
            arguments.forEach(this::countNamedValues);
        } else if (call.function().equals("=") || call.function().equals("IN")) {
            int literals = (int) arguments.stream().filter(Literal.class::isInstance).count();
            for (Expression argument : arguments) {
                if (argument instanceof ColumnReference column
                        && literals == arguments.size() - 1) {
                    named.merge(column.index(), literals, Integer::sum);
                }
            }
        }
    }

    boolean isUseful() {
        return !named.isEmpty();
    }

    /** Whether a row of the row group may pass by its Bloom filters. Any thread may call it. */
    boolean mayPassBloomFilters(DataFile file, int rowGroup) {
        ParquetMetadata footer = ParquetFooters.read(file);
        StoredColumn.Finder finder = new StoredColumn.Finder(footer.getFileMetaData().getSchema());
        IntFunction<ValueSummary> chunks =
                filter.summaries(footer, finder, rowGroup, utcTimestamps);
        return ValueSummary.mayPass(
                filter.conjuncts(),
                position -> {
                    ValueSummary summary = chunks.apply(position);
                    // Only a column whose own bounds are trusted is read as it is stored.
                    if (summary.bounds() == null) {
                        return summary;
                    }
                    StoredColumn column =
                            requireNonNull(finder.find(filter.columns().get(position)));
                    ColumnChunkMetaData chunk =
                            requireNonNull(column.chunk(footer.getBlocks().get(rowGroup)));
                    return new ValueSummary(
                            summary.mayHoldNull(),
                            summary.mayHoldValue(),
                            summary.bounds(),
                            new ChunkBloomFilter(file, chunk, column.type()));
                });
    }

    /**
     * Whether a row of the row group may pass by its dictionaries and page indexes. Any thread may
     * call it.
     */
    boolean mayPass(DataFile file, int rowGroup) {
        ParquetMetadata footer = ParquetFooters.read(file);
        BlockMetaData block = footer.getBlocks().get(rowGroup);
        StoredColumn.Finder finder = new StoredColumn.Finder(footer.getFileMetaData().getSchema());
        String writer = RowGroupFilter.writer(footer);
        IntFunction<ValueSummary> chunks =
                filter.summaries(footer, finder, rowGroup, utcTimestamps);
        // Only a column whose own bounds are trusted is read as it is stored.
        List<Integer> positions =
                named.keySet().stream()
                        .filter(position -> chunks.apply(position).bounds() != null)
                        .toList();
        if (positions.isEmpty()) {
            return true;
        }
        try (ByteSource source = ByteSource.open(file)) {
            for (int position : positions) {
                StoredColumn column = requireNonNull(finder.find(filter.columns().get(position)));
                List<@Nullable Bounds> pieces = new ArrayList<>();
                for (Statistics<?> piece :
                        ChunkPieces.read(
                                source,
                                requireNonNull(column.chunk(block)),
                                MOST_COMPARISONS
                                        / Math.max(1, requireNonNull(named.get(position))))) {
                    pieces.add(ChunkSummary.bounds(column.type(), piece, writer, utcTimestamps));
                }
                boolean nulls = chunks.apply(position).mayHoldNull();
                if (!pieces.isEmpty()
                        && pieces.stream()
                                .noneMatch(piece -> mayPass(chunks, position, nulls, piece))) {
                    return false;
                }
            }
        } catch (IOException | RuntimeException | LinkageError e) {
            LOG.debug(
                    "Row group {} of {} is left to its reader to judge", rowGroup, file.path(), e);
        }
        return true;
    }

    /** Whether a row may pass whose value in one column lies within narrower bounds. */
    private boolean mayPass(
            IntFunction<ValueSummary> chunks,
            int position,
            boolean mayHoldNull,
            @Nullable Bounds bounds) {
        ValueSummary piece = new ValueSummary(mayHoldNull, true, bounds);
        return ValueSummary.mayPass(
                filter.conjuncts(), other -> other == position ? piece : chunks.apply(other));
    }
}
