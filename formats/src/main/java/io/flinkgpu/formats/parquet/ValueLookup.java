package io.flinkgpu.formats.parquet;

import static java.util.Objects.requireNonNull;

import io.flinkgpu.formats.files.ByteSource;
import io.flinkgpu.formats.files.DataFile;
import io.flinkgpu.formats.scan.ValueSummary;
import io.flinkgpu.runtime.expression.Expression;
import io.flinkgpu.runtime.expression.Expression.Call;
import io.flinkgpu.runtime.expression.Expression.ColumnReference;
import io.flinkgpu.runtime.expression.Expression.Literal;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.IntFunction;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.ParquetMetadata;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Looks for the values that a filter names in a row group's dictionaries and page indexes. Those
 * show the gaps within a column's range.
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

    /** Whether a row of the row group may pass the filter. Any thread may call it. */
    boolean mayPass(DataFile file, int rowGroup) {
        ParquetMetadata footer = ParquetFooters.read(file);
        BlockMetaData block = footer.getBlocks().get(rowGroup);
        StoredColumn.Finder finder = new StoredColumn.Finder(footer.getFileMetaData().getSchema());
        String writer = Objects.requireNonNullElse(footer.getFileMetaData().getCreatedBy(), "");
        IntFunction<ValueSummary> chunks =
                position ->
                        ChunkSummary.of(
                                filter.columns().get(position),
                                finder,
                                block,
                                writer,
                                utcTimestamps);
        try (ByteSource source = ByteSource.open(file)) {
            for (Map.Entry<Integer, Integer> entry : named.entrySet()) {
                int position = entry.getKey();
                ValueSummary whole = chunks.apply(position);
                // Only a column whose own bounds are trusted is read as it is stored.
                if (whole.bounds() == null) {
                    continue;
                }
                StoredColumn column = requireNonNull(finder.find(filter.columns().get(position)));
                List<Statistics<?>> pieces =
                        ChunkPieces.read(
                                source,
                                requireNonNull(column.chunk(block)),
                                MOST_COMPARISONS / Math.max(1, entry.getValue()));
                if (!pieces.isEmpty()
                        && pieces.stream()
                                .map(
                                        piece ->
                                                new ValueSummary(
                                                        whole.mayHoldNull(),
                                                        true,
                                                        ChunkSummary.bounds(
                                                                column.type(),
                                                                piece,
                                                                writer,
                                                                utcTimestamps)))
                                .noneMatch(
                                        piece ->
                                                ValueSummary.mayPass(
                                                        filter.conjuncts(),
                                                        other ->
                                                                other == position
                                                                        ? piece
                                                                        : chunks.apply(other)))) {
                    return false;
                }
            }
        } catch (IOException | RuntimeException | LinkageError e) {
            LOG.debug(
                    "Row group {} of {} is left to its reader to judge", rowGroup, file.path(), e);
        }
        return true;
    }
}
