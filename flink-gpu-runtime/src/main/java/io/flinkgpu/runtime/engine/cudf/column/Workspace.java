package io.flinkgpu.runtime.engine.cudf.column;

import ai.rapids.cudf.BinaryOp;
import ai.rapids.cudf.BinaryOperable;
import ai.rapids.cudf.ColumnVector;
import ai.rapids.cudf.ColumnView;
import ai.rapids.cudf.DType;
import ai.rapids.cudf.HostColumnVector;
import ai.rapids.cudf.OutOfBoundsPolicy;
import ai.rapids.cudf.Scalar;
import ai.rapids.cudf.Table;
import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.batch.Column;
import io.flinkgpu.runtime.batch.PhysicalType;
import io.flinkgpu.runtime.batch.Scope;
import io.flinkgpu.runtime.expression.Expression;
import java.math.BigInteger;
import java.util.List;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;
import org.jspecify.annotations.Nullable;

/**
 * Runs common cuDF operations and owns their results, so that a calculation frees all its temporary
 * columns with one close. A result stays valid until the workspace is closed, provided that its
 * inputs do, since it may be a view of one. {@link #export} gives a column that outlives the
 * workspace.
 */
@Internal
public final class Workspace implements AutoCloseable {
    /** 128-bit integers, which cuDF offers only as decimals. */
    public static final DType INT128 = CudfTypes.decimal128(0);

    private final Scope scope = new Scope();

    public <T extends AutoCloseable> T own(T resource) {
        return scope.own(resource);
    }

    /** A column that the caller closes. It widens any narrow timestamps inside nested values. */
    public CudfColumn export(LogicalType type, ColumnView view) {
        ColumnView stored = view;
        if (PhysicalType.isNested(type)
                && LogicalTypeChecks.hasNested(
                        type, leaf -> leaf.is(LogicalTypeFamily.TIMESTAMP))) {
            stored =
                    NestedViews.mapLeaves(
                            view,
                            type,
                            this,
                            (leaf, leafType) ->
                                    CudfColumn.isNarrow(leafType, leaf)
                                            ? cast(leaf, INT128)
                                            : leaf);
        }
        return CudfColumn.wrap(type, stored.copyToColumnVector());
    }

    /**
     * Takes a value as {@link Expression.Literal} has it. A number is converted as by a Java cast.
     */
    public Scalar scalar(DType type, @Nullable Object value) {
        if (value == null) {
            return own(Scalar.fromNull(type));
        }
        return own(
                switch (type.getTypeId()) {
                    case BOOL8 -> Scalar.fromBool((Boolean) value);
                    case INT8 -> Scalar.fromByte(((Number) value).byteValue());
                    case INT16 -> Scalar.fromShort(((Number) value).shortValue());
                    case INT32 -> Scalar.fromInt(((Number) value).intValue());
                    case INT64 -> Scalar.fromLong(((Number) value).longValue());
                    case FLOAT32 -> Scalar.fromFloat(((Number) value).floatValue());
                    case FLOAT64 -> Scalar.fromDouble(((Number) value).doubleValue());
                    case DECIMAL64, DECIMAL128 ->
                            Scalar.fromDecimal(
                                    value instanceof BigInteger big
                                            ? big
                                            : BigInteger.valueOf(((Number) value).longValue()),
                                    type);
                    case STRING ->
                            value instanceof byte[] bytes
                                    ? Scalar.fromUTF8String(bytes)
                                    : Scalar.fromString((String) value);
                    default ->
                            throw new IllegalArgumentException("No Flink type is held as " + type);
                });
    }

    public ColumnVector repeat(DType type, @Nullable Object value, int rowCount) {
        return own(ColumnVector.fromScalar(scalar(type, value), rowCount));
    }

    /** A column of any type, nested or not, in which every row is NULL. */
    public ColumnVector nulls(LogicalType type, int rowCount) {
        HostColumnVector.DataType tree = CudfTypes.tree(type);
        Scalar value =
                switch (PhysicalType.of(type)) {
                    case LIST -> Scalar.listFromNull(tree.getChild(0));
                    case STRUCT ->
                            Scalar.structFromNull(
                                    type.getChildren().stream()
                                            .map(CudfTypes::tree)
                                            .toArray(HostColumnVector.DataType[]::new));
                    default -> Scalar.fromNull(tree.getType());
                };
        own(value);
        return own(
                rowCount == 0
                        ? ColumnVector.empty(tree)
                        : ColumnVector.fromScalar(value, rowCount));
    }

    /** 0, 1, 2 and so on, as INT32. */
    public ColumnVector rowNumbers(int rowCount) {
        return rowCount == 0
                ? repeat(DType.INT32, 0, 0)
                : own(ColumnVector.sequence(scalar(DType.INT32, 0), rowCount));
    }

    /** At least one operand is a column. */
    public ColumnVector binary(
            BinaryOp operator, BinaryOperable left, BinaryOperable right, DType result) {
        return own(left.binaryOp(operator, right, result));
    }

    /** Combines a column with a constant; both and the result have the column's type. */
    public ColumnVector apply(BinaryOp operator, ColumnView column, Object constant) {
        return binary(operator, column, scalar(column.getType(), constant), column.getType());
    }

    public ColumnVector compare(BinaryOp operator, ColumnView column, Object constant) {
        return binary(operator, column, scalar(column.getType(), constant), DType.BOOL8);
    }

    /** The column, with a constant in the rows where the mask is TRUE. */
    public ColumnVector replace(ColumnView column, ColumnView mask, @Nullable Object constant) {
        return own(mask.ifElse(scalar(column.getType(), constant), column));
    }

    public ColumnView replaceNulls(ColumnView column, Object constant) {
        return column.getNullCount() == 0
                ? column
                : own(column.replaceNulls(scalar(column.getType(), constant)));
    }

    /** Converts values. Integers wrap. */
    public ColumnView cast(ColumnView column, DType type) {
        return column.getType().equals(type) ? column : own(column.castTo(type));
    }

    /** A column's values in the type {@link CudfTypes#of}, which narrow timestamps do not have. */
    public ColumnView wide(Column column) {
        return cast(CudfColumn.vector(column), CudfTypes.of(column.type()));
    }

    /** Views the same bits as another type of the same width. */
    public ColumnView reinterpret(ColumnView column, DType type) {
        return column.getType().equals(type) ? column : own(column.bitCastTo(type));
    }

    /** Views decimals as their unscaled values, INT64 or {@link #INT128}. Other columns pass. */
    public ColumnView unscaled(ColumnView column) {
        return switch (column.getType().getTypeId()) {
            case DECIMAL64 -> reinterpret(column, DType.INT64);
            case DECIMAL128 -> reinterpret(column, INT128);
            default -> column;
        };
    }

    /** The reverse of {@link #unscaled}, from integers of any width whose values fit the type. */
    public ColumnView scaled(ColumnView integers, DType type) {
        if (!type.isDecimalType()) {
            return cast(integers, type);
        }
        int scale = -type.getScale();
        boolean wide = type.getTypeId() == DType.DTypeEnum.DECIMAL128;
        if (wide && (integers.getType().equals(INT128) || scale > DType.DECIMAL64_MAX_PRECISION)) {
            return reinterpret(cast(integers, INT128), type);
        }
        return cast(reinterpret(cast(integers, DType.INT64), CudfTypes.decimal64(scale)), type);
    }

    /**
     * The greatest absolute value of integers or unscaled decimals, or 0 if there is none. Waits
     * for the device.
     */
    public BigInteger magnitude(ColumnView column) {
        return least(column).abs().max(greatest(column).abs());
    }

    /** The least of integers or unscaled decimals, or 0 if there is none. Waits for the device. */
    public BigInteger least(ColumnView column) {
        return isAllNull(column) ? BigInteger.ZERO : integer(own(column.min()));
    }

    /** The counterpart of {@link #least}. */
    public BigInteger greatest(ColumnView column) {
        return isAllNull(column) ? BigInteger.ZERO : integer(own(column.max()));
    }

    private static boolean isAllNull(ColumnView column) {
        return column.getNullCount() == column.getRowCount();
    }

    private static BigInteger integer(Scalar scalar) {
        return switch (scalar.getType().getTypeId()) {
            case INT8 -> BigInteger.valueOf(scalar.getByte());
            case INT16 -> BigInteger.valueOf(scalar.getShort());
            case INT32 -> BigInteger.valueOf(scalar.getInt());
            case INT64 -> BigInteger.valueOf(scalar.getLong());
            default -> scalar.getBigDecimal().unscaledValue();
        };
    }

    /** Whether a mask is TRUE in some row. Waits for the device. */
    public boolean any(ColumnView mask) {
        return !isAllNull(mask) && own(mask.any()).getBoolean();
    }

    /** Views a struct's field, or the elements of all lists. */
    public ColumnView child(ColumnView nested, int index) {
        return own(nested.getChildColumnView(index));
    }

    /** Views one or more columns as the fields of structs, none of which is NULL. */
    public ColumnView struct(List<ColumnView> fields) {
        return own(ColumnView.makeStructView(fields.toArray(ColumnView[]::new)));
    }

    /** The rows at INT32 indexes of a column that has some. NULL past the end or for NULL. */
    public ColumnView gather(ColumnView column, ColumnView indexes) {
        ColumnView known = replaceNulls(indexes, Integer.MAX_VALUE);
        return own(table(List.of(column)).gather(known, OutOfBoundsPolicy.NULLIFY)).getColumn(0);
    }

    /** A quicker {@link #gather} for indexes that are all in range, and none of them NULL. */
    public ColumnView gatherInRange(ColumnView column, ColumnView indexes) {
        return own(table(List.of(column)).gather(indexes, OutOfBoundsPolicy.DONT_CHECK))
                .getColumn(0);
    }

    /** The column itself, or a copy if it is a view, which a table cannot hold. */
    public ColumnVector vector(ColumnView column) {
        return own(column.copyToColumnVector());
    }

    /** Needs at least one column. */
    public Table table(List<? extends ColumnView> columns) {
        return own(new Table(columns.stream().map(this::vector).toArray(ColumnVector[]::new)));
    }

    /** Needs at least one column. */
    Table table(Batch batch) {
        return table(batch.columns().stream().map(CudfColumn::vector).toList());
    }

    /** A table's first columns, as a batch that the caller closes. */
    public Batch export(List<LogicalType> types, Table table) {
        return Batch.build(
                types.size(),
                (int) table.getRowCount(),
                i -> export(types.get(i), table.getColumn(i)));
    }

    @Override
    public void close() {
        scope.close();
    }
}
