package io.flinkgpu.runtime.engine.cudf.kernel.core;

import static java.util.Objects.requireNonNull;

import ai.rapids.cudf.ColumnView;
import ai.rapids.cudf.DType;
import io.flinkgpu.runtime.engine.cudf.column.CudfColumn;
import io.flinkgpu.runtime.engine.cudf.column.CudfTypes;
import io.flinkgpu.runtime.engine.cudf.column.Workspace;
import io.flinkgpu.runtime.expression.Expression;
import java.math.BigInteger;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.jspecify.annotations.Nullable;

/**
 * An argument or a result of a kernel. It is a borrowed column, or a constant that stays on the
 * host until an operation needs it. Decimals and timestamps are plain integers here, of whichever
 * width holds them, and their scale is in the expression's type.
 *
 * <p>Integers carry a bound on their absolute values, which proves that arithmetic cannot overflow.
 */
@Internal
public final class Value {
    public static final Value NULL = constant(null);

    private final @Nullable ColumnView column;
    private final @Nullable Object constant;
    private final @Nullable CudfColumn source;
    private @Nullable BigInteger bound;
    private boolean measured;

    private Value(
            @Nullable ColumnView column,
            @Nullable Object constant,
            @Nullable CudfColumn source,
            @Nullable BigInteger bound) {
        this.column = column;
        this.constant = constant;
        this.source = source;
        this.bound = bound;
    }

    /** Takes a value as {@link Expression.Literal} has it, or any other kind of integer. */
    public static Value constant(@Nullable Object constant) {
        return new Value(null, constant, null, null);
    }

    public static Value of(ColumnView column) {
        return new Value(column, null, null, null);
    }

    /** A column of the batch, which remembers its magnitude from one expression to the next. */
    static Value input(Workspace work, CudfColumn input) {
        BigInteger declared =
                input.type() instanceof DecimalType decimal
                        ? BigInteger.TEN.pow(decimal.getPrecision()).subtract(BigInteger.ONE)
                        : null;
        return new Value(work.unscaled(CudfColumn.vector(input)), null, input, declared);
    }

    /** The same integers, known not to exceed this absolute value. */
    public Value bounded(BigInteger limit) {
        return isConstant() ? this : new Value(column, null, source, limit.min(bound()));
    }

    /** The same value, valid for as long as another workspace is open. */
    public Value retainIn(Workspace owner) {
        return column == null
                ? this
                : new Value(owner.own(column.copyToColumnVector()), null, source, bound);
    }

    /** A column for a batch, which the caller closes. Timestamps stay in 64 bits if they fit. */
    CudfColumn export(Workspace work, LogicalType type, int rowCount) {
        if (!type.is(LogicalTypeFamily.TIMESTAMP) || isWide()) {
            return work.export(type, asColumn(work, type, rowCount));
        }
        return work.export(
                type,
                column == null
                        ? work.repeat(DType.INT64, constant, rowCount)
                        : work.cast(column, DType.INT64));
    }

    /** In the type {@link CudfTypes#of}, as a nested value holds it. */
    public ColumnView asColumn(Workspace work, LogicalType type, int rowCount) {
        if (isNull()) {
            return work.nulls(type, rowCount);
        }
        DType stored = CudfTypes.of(type);
        return column == null
                ? work.repeat(stored, constant, rowCount)
                : work.scaled(column, stored);
    }

    public boolean isConstant() {
        return column == null;
    }

    public boolean isNull() {
        return column == null && constant == null;
    }

    public boolean hasNulls() {
        return column == null ? constant == null : column.getNullCount() > 0;
    }

    public ColumnView column() {
        return requireNonNull(column, "The value is a constant");
    }

    public @Nullable Object constantOrNull() {
        return constant;
    }

    public Object constant() {
        return requireNonNull(constant, "The value is a column or NULL");
    }

    public BigInteger integer() {
        return constant() instanceof BigInteger big
                ? big
                : BigInteger.valueOf(((Number) constant()).longValue());
    }

    /** Whether these integers need 128 bits as they stand. */
    public boolean isWide() {
        return column == null
                ? bound().bitLength() >= Long.SIZE
                : column.getType().equals(Workspace.INT128);
    }

    public BigInteger bound() {
        if (column == null) {
            return constant == null ? BigInteger.ZERO : integer().abs();
        }
        DType type = column.getType();
        return bound != null
                ? bound
                : BigInteger.ONE.shiftLeft(type.getSizeInBytes() * Byte.SIZE - 1);
    }

    /** Tightens the bound to the real magnitude, at the cost of a pass over the column. */
    public void measure(Workspace work) {
        if (column != null && !measured) {
            bound = source == null ? work.magnitude(column) : source.magnitude();
            measured = true;
        }
    }
}
