package io.flinkgpu.runtime.engine.cudf.kernel.operand;

import static java.util.Objects.requireNonNull;

import ai.rapids.cudf.BaseDeviceMemoryBuffer;
import ai.rapids.cudf.BinaryOp;
import ai.rapids.cudf.ColumnVector;
import ai.rapids.cudf.ColumnView;
import ai.rapids.cudf.DType;
import ai.rapids.cudf.OrderByArg;
import ai.rapids.cudf.Table;
import io.flinkgpu.runtime.engine.cudf.column.BinarySearches;
import io.flinkgpu.runtime.engine.cudf.column.Workspace;
import io.flinkgpu.runtime.engine.cudf.kernel.core.CallFrame;
import io.flinkgpu.runtime.engine.cudf.kernel.core.Value;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.apache.flink.annotation.Internal;

/**
 * A cuDF column of integers without NULLs whose length is not that of the batch, such as all the
 * bytes of a string column. Text and JSON kernels compute on these, and call the elements codes.
 * Each operation is one even pass over the run, however long the rows are, which makes a few of
 * them much quicker than a regular expression. Arithmetic wraps.
 */
@Internal
public record IntSequence(Workspace work, ColumnView column) {
    /** Views a part of a buffer, from its start. */
    static IntSequence in(Workspace work, BaseDeviceMemoryBuffer buffer, DType type, int size) {
        return new IntSequence(work, work.own(ColumnView.fromDeviceBuffer(buffer, 0, type, size)));
    }

    /** A condition of each row of a frame, with FALSE for NULL. */
    public static IntSequence mask(CallFrame frame, Value condition) {
        Workspace work = frame.work();
        return new IntSequence(
                work, work.replaceNulls(frame.column(condition, DType.BOOL8), false));
    }

    /** The first code of each of two or more runs, then the second of each, and so on. */
    public static IntSequence interleave(List<IntSequence> runs) {
        IntSequence first = runs.get(0);
        return first.own(
                first.work
                        .table(runs.stream().map(IntSequence::column).toList())
                        .interleaveColumns());
    }

    public int size() {
        return (int) column.getRowCount();
    }

    private IntSequence own(ColumnVector result) {
        return new IntSequence(work, work.own(result));
    }

    /** The same codes, for work whose temporaries belong to another workspace. */
    public IntSequence in(Workspace other) {
        return new IntSequence(other, column);
    }

    /** The same codes, valid for as long as another workspace is open. */
    public IntSequence retainIn(Workspace owner) {
        return new IntSequence(owner, owner.own(column.copyToColumnVector()));
    }

    /** Computes from these codes, and frees the temporaries at once. */
    public IntSequence scoped(UnaryOperator<IntSequence> formula) {
        try (Workspace inner = new Workspace()) {
            return formula.apply(in(inner)).retainIn(work);
        }
    }

    public IntSequence as(DType type) {
        return new IntSequence(work, work.cast(column, type));
    }

    /** Views the same bytes as codes of another width. There must be some. */
    public IntSequence reinterpret(DType type) {
        BaseDeviceMemoryBuffer data = requireNonNull(column.getData());
        long bytes = (long) size() * column.getType().getSizeInBytes();
        return in(work, data, type, (int) (bytes / type.getSizeInBytes()));
    }

    /** With one more code, for INT32. */
    public IntSequence append(int code) {
        return own(ColumnVector.concatenate(column, work.repeat(DType.INT32, code, 1)));
    }

    /** With other codes at some places, of which no two are the same. */
    public IntSequence scatter(IntSequence places, IntSequence others) {
        Table changed =
                work.table(List.of(others.column))
                        .scatter(places.column, work.table(List.of(column)));
        return new IntSequence(work, work.own(changed).getColumn(0));
    }

    /** Each code so many times. */
    public IntSequence repeated(IntSequence counts) {
        return new IntSequence(
                work, work.own(work.table(List.of(column)).repeat(counts.column)).getColumn(0));
    }

    /** The indexes in ascending order of these codes, and then of another column. */
    public IntSequence sortOrder(ColumnView second) {
        return own(
                work.table(List.of(column, second))
                        .sortOrder(OrderByArg.asc(0), OrderByArg.asc(1)));
    }

    /** Views a part. */
    public IntSequence slice(int start, int size) {
        DType type = column.getType();
        if (size == 0) {
            return new IntSequence(work, work.repeat(DType.INT32, 0, 0)).as(type);
        }
        long offset = (long) start * type.getSizeInBytes();
        return new IntSequence(
                work, work.own(ColumnView.fromDeviceBuffer(column.getData(), offset, type, size)));
    }

    /** For each place the code so many places earlier, or later if negative; 0 beyond the ends. */
    public IntSequence shifted(int distance) {
        int margin = Math.min(Math.abs(distance), size());
        ColumnView zeros = work.cast(work.repeat(DType.INT32, 0, margin), column.getType());
        ColumnView rest = slice(distance > 0 ? 0 : margin, size() - margin).column;
        return own(
                distance > 0
                        ? ColumnVector.concatenate(zeros, rest)
                        : ColumnVector.concatenate(rest, zeros));
    }

    public IntSequence apply(BinaryOp operator, IntSequence other, DType result) {
        return new IntSequence(work, work.binary(operator, column, other.column, result));
    }

    public IntSequence apply(BinaryOp operator, int other, DType result) {
        return new IntSequence(
                work, work.binary(operator, column, work.scalar(DType.INT32, other), result));
    }

    /** The result has this type. */
    public IntSequence apply(BinaryOp operator, IntSequence other) {
        return apply(operator, other, column.getType());
    }

    public IntSequence apply(BinaryOp operator, int other) {
        return apply(operator, other, column.getType());
    }

    public IntSequence plus(IntSequence other) {
        return apply(BinaryOp.ADD, other);
    }

    public IntSequence plus(int other) {
        return apply(BinaryOp.ADD, other);
    }

    public IntSequence is(int code) {
        return apply(BinaryOp.EQUAL, code, DType.BOOL8);
    }

    /** These codes as the higher digit, and others as the lower one. */
    public IntSequence appendDigit(IntSequence lower, int radix, DType result) {
        return scoped(higher -> higher.apply(BinaryOp.MUL, radix, result).plus(lower));
    }

    /** The sum of all codes up to each, itself included, in their own type. */
    public IntSequence runningSum() {
        return own(column.prefixSum());
    }

    /**
     * A running sum that starts anew in each row. It is quickest if every row adds up to 0.
     *
     * @param offsets where each row starts, and where the last one ends. No row is empty
     */
    public IntSequence runningSums(IntSequence offsets) {
        int rows = offsets.size() - 1;
        IntSequence ends = offsets.in(work).slice(1, rows);
        IntSequence sums = runningSum();
        IntSequence before = sums.gather(ends.plus(-1)).shifted(1);
        return before.as(DType.BOOL8).any()
                ? sums.apply(
                        BinaryOp.SUB,
                        before.repeated(ends.apply(BinaryOp.SUB, offsets.in(work).slice(0, rows))))
                : sums;
    }

    /** Every code must be in the function's range. */
    public IntSequence map(LookupTable function) {
        return own(function.upload()).gather(this);
    }

    /** Every index must be in range. The column may have any type. */
    public IntSequence gather(IntSequence indexes) {
        return new IntSequence(work, work.gatherInRange(column, indexes.column));
    }

    /** The code for each row's index: NULL past the end or for NULL, and the last for -1. */
    public Numbers gather(Numbers indexes) {
        return indexes.withValue(
                size() == 0
                        ? Value.NULL
                        : indexes.frame().lookUp(column.copyToColumnVector(), indexes.value()));
    }

    /** Those where a mask is TRUE. */
    public IntSequence filter(IntSequence mask) {
        return new IntSequence(
                work, work.own(work.table(List.of(column)).filter(mask.column)).getColumn(0));
    }

    /** Whether this mask is TRUE somewhere. Waits for the device. */
    public boolean any() {
        return work.any(column);
    }

    /** The indexes at which this mask is TRUE. */
    public IntSequence indexesOfTrue() {
        return scoped(
                mask -> new IntSequence(mask.work, mask.work.rowNumbers(size())).filter(mask));
    }

    /** For each of some limits, how many of these ascending codes are less. */
    public IntSequence countBelow(IntSequence limits) {
        if (size() == 0) {
            return new IntSequence(work, work.repeat(DType.INT32, 0, limits.size()));
        }
        return new IntSequence(
                work, BinarySearches.countBelow(work, List.of(column), List.of(limits.column)));
    }

    /** The same for a limit in each row. NULL counts as 0. */
    public Numbers countBelow(Numbers limits) {
        Workspace rows = limits.frame().work();
        return limits.withValue(
                Value.of(
                        in(rows).countBelow(
                                        new IntSequence(
                                                rows, rows.replaceNulls(limits.column(), 0)))
                                .column));
    }

    /**
     * For each row, whether one of these ascending indexes is among its own.
     *
     * @param offsets where each row starts, and where the last one ends
     */
    public Value rowsContaining(IntSequence offsets) {
        if (size() == 0) {
            return Value.constant(false);
        }
        IntSequence before = countBelow(offsets);
        int rows = offsets.size() - 1;
        return Value.of(
                before.slice(0, rows)
                        .apply(BinaryOp.LESS, before.slice(1, rows), DType.BOOL8)
                        .column);
    }

    /** For each row, whether this mask is TRUE at one of its places. Waits for the device. */
    public Value anyInRows(IntSequence offsets) {
        return any() ? indexesOfTrue().rowsContaining(offsets) : Value.constant(false);
    }

    /** Views these bytes as strings between the offsets, of which there is at least one. */
    public ColumnView asStrings(IntSequence offsets) {
        return work.own(
                new ColumnView(
                        DType.STRING,
                        offsets.size() - 1,
                        Optional.of(0L),
                        column.getData(),
                        null,
                        offsets.column.getData()));
    }
}
