package io.flinkgpu.runtime.engine.cudf.column;

import static org.apache.flink.util.Preconditions.checkArgument;

import ai.rapids.cudf.ColumnVector;
import ai.rapids.cudf.ColumnView;
import ai.rapids.cudf.DType;
import ai.rapids.cudf.OutOfBoundsPolicy;
import ai.rapids.cudf.Scalar;
import ai.rapids.cudf.Table;
import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.batch.Column;
import io.flinkgpu.runtime.batch.PhysicalType;
import io.flinkgpu.runtime.engine.NarrowIntegers;
import io.flinkgpu.runtime.expression.Expression;
import java.math.BigInteger;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;

/**
 * The operations of the GPU engine that copy values without computing on them: gather, filter,
 * slice, concatenate, narrow and widen. They also take batches without columns, which a cuDF table
 * cannot hold.
 */
@Internal
public final class ColumnCopies {
    private ColumnCopies() {}

    public static Column constant(Expression.Literal literal, int rowCount) {
        try (Workspace work = new Workspace()) {
            LogicalType type = literal.type();
            Object value = literal.value();
            boolean narrow =
                    type.is(LogicalTypeFamily.TIMESTAMP)
                            && (value == null || ((BigInteger) value).bitLength() < Long.SIZE);
            return work.export(
                    type,
                    PhysicalType.isNested(type)
                            ? work.nulls(type, rowCount)
                            : work.repeat(
                                    narrow ? DType.INT64 : CudfTypes.of(type), value, rowCount));
        }
    }

    public static Batch empty(List<LogicalType> types) {
        return Batch.build(
                types.size(), 0, i -> constant(new Expression.Literal(null, types.get(i)), 0));
    }

    public static Batch gather(Batch batch, Column rows) {
        if (batch.columnCount() == 0) {
            return new Batch(List.of(), rows.rowCount());
        }
        if (rows.rowCount() == 0) {
            return empty(batch.types());
        }
        try (Workspace work = new Workspace()) {
            return work.export(
                    batch.types(),
                    work.own(
                            work.table(batch)
                                    .gather(
                                            CudfColumn.vector(rows),
                                            OutOfBoundsPolicy.DONT_CHECK)));
        }
    }

    public static Batch filter(Batch batch, Column mask) {
        checkArgument(
                mask.rowCount() == batch.rowCount(), "The mask and the batch differ in length");
        try (Workspace work = new Workspace()) {
            ColumnVector keep = CudfColumn.vector(mask);
            Table table = batch.columnCount() == 0 ? work.table(List.of(keep)) : work.table(batch);
            return work.export(batch.types(), work.own(table.filter(keep)));
        }
    }

    public static Batch slice(Batch batch, int from, int to) {
        Objects.checkFromToIndex(from, to, batch.rowCount());
        if (from == to) {
            return empty(batch.types());
        }
        return Batch.build(
                batch.columnCount(),
                to - from,
                i ->
                        CudfColumn.wrap(
                                batch.column(i).type(),
                                CudfColumn.vector(batch.column(i)).subVector(from, to)));
    }

    public static Column narrow(Column column) {
        try (Workspace work = new Workspace()) {
            ColumnView values = work.unscaled(CudfColumn.vector(column));
            LogicalType type =
                    NarrowIntegers.typeFor(
                                    column.type(),
                                    () -> work.least(values).longValueExact(),
                                    () -> work.greatest(values).longValueExact())
                            .orElse(column.type());
            return convert(column, type);
        }
    }

    /** Gives integers or unscaled decimals another width. They have to fit it. */
    public static Column convert(Column column, LogicalType type) {
        if (PhysicalType.of(type) == PhysicalType.of(column.type())) {
            return column.retain();
        }
        try (Workspace work = new Workspace()) {
            ColumnView values = work.unscaled(CudfColumn.vector(column));
            return work.export(type, work.scaled(values, CudfTypes.of(type)));
        }
    }

    public static Batch concatenate(List<Batch> batches) {
        checkArgument(!batches.isEmpty(), "There is no batch to concatenate");
        Batch first = batches.get(0);
        if (first.columnCount() == 0) {
            return new Batch(
                    List.of(), Math.toIntExact(batches.stream().mapToLong(Batch::rowCount).sum()));
        }
        try (Workspace work = new Workspace()) {
            Table[] tables =
                    ofOneWidth(
                            work, batches.stream().filter(batch -> batch.rowCount() > 0).toList());
            if (tables.length == 0) {
                return first.retain();
            }
            return work.export(
                    first.types(),
                    tables.length == 1 ? tables[0] : work.own(Table.concatenate(tables)));
        }
    }

    /** A column of timestamps stays narrow if it is so in every batch. */
    private static Table[] ofOneWidth(Workspace work, List<Batch> batches) {
        IntPredicate differs =
                i ->
                        batches.stream()
                                        .map(batch -> CudfColumn.vector(batch.column(i)).getType())
                                        .distinct()
                                        .count()
                                > 1;
        Set<Integer> mixed =
                IntStream.range(0, batches.isEmpty() ? 0 : batches.get(0).columnCount())
                        .filter(differs)
                        .boxed()
                        .collect(Collectors.toSet());
        return batches.stream()
                .map(
                        batch ->
                                work.table(
                                        IntStream.range(0, batch.columnCount())
                                                .mapToObj(
                                                        i ->
                                                                mixed.contains(i)
                                                                        ? work.wide(batch.column(i))
                                                                        : CudfColumn.vector(
                                                                                batch.column(i)))
                                                .toList()))
                .toArray(Table[]::new);
    }

    public static Column setInMask(Column mask, Column rows, boolean value) {
        if (rows.rowCount() == 0) {
            return mask.retain();
        }
        try (Workspace work = new Workspace()) {
            Scalar[] values = {work.scalar(DType.BOOL8, value)};
            Table target = work.table(List.of(CudfColumn.vector(mask)));
            return work.export(
                    mask.type(),
                    work.own(Table.scatter(values, CudfColumn.vector(rows), target)).getColumn(0));
        }
    }
}
