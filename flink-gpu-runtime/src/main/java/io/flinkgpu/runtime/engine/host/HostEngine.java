package io.flinkgpu.runtime.engine.host;

import static org.apache.flink.util.Preconditions.checkArgument;

import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.batch.Column;
import io.flinkgpu.runtime.batch.ColumnReader;
import io.flinkgpu.runtime.batch.HostColumn;
import io.flinkgpu.runtime.batch.PhysicalType;
import io.flinkgpu.runtime.batch.buffer.BufferRecycler;
import io.flinkgpu.runtime.batch.buffer.HostMemoryAccount;
import io.flinkgpu.runtime.engine.Engine;
import io.flinkgpu.runtime.engine.EngineKind;
import io.flinkgpu.runtime.engine.FrameBoundary;
import io.flinkgpu.runtime.engine.JoinTable;
import io.flinkgpu.runtime.engine.Reduction;
import io.flinkgpu.runtime.engine.RowPairs;
import io.flinkgpu.runtime.engine.SortKey;
import io.flinkgpu.runtime.engine.UnnestSpec;
import io.flinkgpu.runtime.engine.host.aggregate.GroupedReductions;
import io.flinkgpu.runtime.engine.host.aggregate.HistogramPercentiles;
import io.flinkgpu.runtime.engine.host.aggregate.RangeReductions;
import io.flinkgpu.runtime.engine.host.column.ConstantColumns;
import io.flinkgpu.runtime.engine.host.column.IntegerWidths;
import io.flinkgpu.runtime.engine.host.column.Masks;
import io.flinkgpu.runtime.engine.host.column.RangeCopies;
import io.flinkgpu.runtime.engine.host.column.SelectionVector;
import io.flinkgpu.runtime.expression.Expression;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.OutOfMemoryException;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.LogicalType;

/**
 * The engine on the CPU. Its columns are {@link HostColumn}s, and they share one limited allocator
 * with hash tables and scratch space, so it runs out of memory the way a device does.
 */
@Internal
public final class HostEngine implements Engine {
    private final BufferAllocator allocator;

    public HostEngine(long capacityBytes) {
        this(capacityBytes, HostMemoryAccount.NONE);
    }

    /** An engine whose memory is counted as it is used, since none is set aside for it. */
    public HostEngine(long capacityBytes, HostMemoryAccount account) {
        checkArgument(capacityBytes >= 0, "The capacity is negative: %s", capacityBytes);
        this.allocator = BufferRecycler.sharedAllocator(capacityBytes, account);
    }

    @Override
    public EngineKind kind() {
        return EngineKind.HOST;
    }

    /** The engine's own memory: what is allocated here counts against the capacity. */
    @Override
    public BufferAllocator hostAllocator() {
        return allocator;
    }

    /** Shares the columns that came from {@link #hostAllocator}, and copies any other. */
    @Override
    public Batch upload(Batch hostBatch) {
        return Batch.build(
                hostBatch.columnCount(),
                hostBatch.rowCount(),
                i -> {
                    HostColumn column = (HostColumn) hostBatch.column(i);
                    return isCounted(column)
                            ? column.retain()
                            : RangeCopies.slice(allocator, column, 0, column.rowCount());
                });
    }

    @Override
    public Batch download(Batch batch) {
        return batch.retain();
    }

    @Override
    public Column constant(Expression.Literal value, int rowCount) {
        return ConstantColumns.repeat(allocator, value, rowCount);
    }

    @Override
    public Batch gather(Batch batch, Column rows) {
        return new SelectionVector(new ColumnReader(rows).data(), 0, rows.rowCount())
                .gather(allocator, batch);
    }

    @Override
    public Batch filter(Batch batch, Column mask) {
        return Masks.filter(allocator, batch, mask);
    }

    @Override
    public Batch slice(Batch batch, int from, int to) {
        Objects.checkFromToIndex(from, to, batch.rowCount());
        return Batch.build(
                batch.columnCount(),
                to - from,
                i -> RangeCopies.slice(allocator, batch.column(i), from, to));
    }

    @Override
    public Column narrow(Column column) {
        return IntegerWidths.narrow(allocator, column);
    }

    @Override
    public Column widen(Column column, LogicalType type) {
        return IntegerWidths.convert(allocator, column, type);
    }

    @Override
    public Batch concatenate(List<Batch> batches) {
        return batches.size() == 1
                ? batches.get(0).retain()
                : RangeCopies.concatenate(allocator, batches);
    }

    @Override
    public List<Batch> partition(Batch batch, int[] keys, int count) {
        return HashPartitioner.partition(allocator, batch, keys, count);
    }

    @Override
    public Column sortOrder(Batch batch, List<SortKey> keys) {
        return Sorter.order(allocator, batch, keys);
    }

    @Override
    public Batch groupAndReduce(Batch batch, int[] keys, List<Reduction> reductions) {
        return GroupedReductions.groupAndReduce(allocator, batch, keys, reductions);
    }

    @Override
    public Batch percentiles(Column histograms, List<Double> fractions) {
        return HistogramPercentiles.of(allocator, histograms, fractions);
    }

    @Override
    public Column sequence(long first, int rowCount) {
        return ConstantColumns.sequence(allocator, first, rowCount);
    }

    @Override
    public Column findBoundaries(Batch source, Batch rows, FrameBoundary boundary) {
        return BoundarySearch.find(allocator, source, rows, boundary);
    }

    @Override
    public Column reduceRanges(Batch batch, Column starts, Column ends, Reduction reduction) {
        return RangeReductions.reduce(allocator, batch, starts, ends, reduction);
    }

    @Override
    public JoinTable buildJoinTable(Batch keys, boolean nullsEqual) {
        return HostJoinTable.build(allocator, keys, nullsEqual);
    }

    @Override
    public RowPairs crossJoin(int probeRows, int buildRows) {
        return NestedLoopPairs.crossJoin(allocator, probeRows, buildRows);
    }

    @Override
    public RowPairs candidatePairs(Column starts, Column ends, int skipped, int count) {
        return NestedLoopPairs.candidatePairs(allocator, starts, ends, skipped, count);
    }

    @Override
    public Column setInMask(Column mask, Column rows, boolean value) {
        return Masks.set(allocator, mask, rows, value);
    }

    /** Gives column references and literals. Every call is left to Flink's generated code. */
    @Override
    public Optional<Column> evaluate(Expression expression, Batch batch) {
        if (expression instanceof Expression.ColumnReference reference) {
            return Optional.of(batch.column(reference.index()).retain());
        }
        if (expression instanceof Expression.NotNull notNull
                && ((HostColumn) batch.column(notNull.column().index())).validity() == null) {
            return evaluate(notNull.column(), batch);
        }
        if (expression instanceof Expression.Literal literal
                && PhysicalType.canHold(literal.type())) {
            return Optional.of(constant(literal, batch.rowCount()));
        }
        return Optional.empty();
    }

    @Override
    public Optional<Batch> unnest(
            Column collections, UnnestSpec unnesting, boolean numbered, int mostRows) {
        return new Unnester(allocator, collections, unnesting).unnest(numbered, mostRows);
    }

    @Override
    public void synchronize() {
        // Every method has finished its work when it returns.
    }

    @Override
    public long allocatedBytes() {
        return allocator.getAllocatedMemory();
    }

    @Override
    public long capacityBytes() {
        return allocator.getLimit();
    }

    @Override
    public boolean isOutOfMemory(Throwable failure) {
        return failure instanceof OutOfMemoryException;
    }

    private boolean isCounted(HostColumn column) {
        if (!column.children().isEmpty()) {
            return column.children().stream().allMatch(this::isCounted)
                    && (column.physicalType() == PhysicalType.STRUCT
                            || isCounted(column.offsets()));
        }
        return isCounted(
                column.physicalType() == PhysicalType.BYTES ? column.offsets() : column.data());
    }

    private boolean isCounted(ArrowBuf buffer) {
        return buffer.capacity() == 0
                || buffer.getReferenceManager().getAllocator().getRoot() == allocator;
    }
}
