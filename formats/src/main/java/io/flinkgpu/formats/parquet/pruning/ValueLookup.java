package io.flinkgpu.formats.parquet.pruning;

import static java.util.Objects.requireNonNull;

import io.flinkgpu.formats.files.ByteSource;
import io.flinkgpu.formats.files.DataFile;
import io.flinkgpu.formats.parquet.metadata.ParquetFooters;
import io.flinkgpu.formats.pruning.ValueSummary;
import io.flinkgpu.formats.storage.Storage;
import io.flinkgpu.runtime.expression.Expression;
import io.flinkgpu.runtime.expression.Expression.Call;
import io.flinkgpu.runtime.expression.Expression.ColumnReference;
import io.flinkgpu.runtime.expression.Expression.Literal;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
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
        FilteredRowGroup group = open(file, rowGroup);
        return ValueSummary.mayPass(
                filter.conjuncts(),
                position -> {
                    ValueSummary summary = group.summary(position);
                    if (!group.isTrusted(position)) {
                        return summary;
                    }
                    return new ValueSummary(
                            summary.mayHoldNull(),
                            summary.mayHoldValue(),
                            summary.bounds(),
                            new ChunkBloomFilter(
                                    file,
                                    group.chunk(position),
                                    filter.columns().get(position).type()));
                });
    }

    /**
     * Whether a row of the row group may pass by its dictionaries and page indexes. Any thread may
     * call it.
     */
    boolean mayPass(DataFile file, int rowGroup) {
        FilteredRowGroup group = open(file, rowGroup);
        List<Integer> positions = named.keySet().stream().filter(group::isTrusted).toList();
        if (positions.isEmpty()) {
            return true;
        }
        try (ByteSource source = Storage.open(file)) {
            for (int position : positions) {
                int mostPieces =
                        MOST_COMPARISONS / Math.max(1, requireNonNull(named.get(position)));
                boolean nulls = group.summary(position).mayHoldNull();
                List<ValueSummary> pieces =
                        ChunkValueRanges.read(source, group.chunk(position), mostPieces).stream()
                                .map(range -> group.narrowed(position, nulls, range))
                                .toList();
                if (!pieces.isEmpty()
                        && pieces.stream().noneMatch(piece -> group.mayPass(position, piece))) {
                    return false;
                }
            }
        } catch (IOException | RuntimeException | LinkageError e) {
            LOG.debug(
                    "Row group {} of {} is left to its reader to judge", rowGroup, file.path(), e);
        }
        return true;
    }

    private FilteredRowGroup open(DataFile file, int rowGroup) {
        return new FilteredRowGroup(filter, ParquetFooters.read(file), rowGroup, utcTimestamps);
    }
}
