package io.flinkgpu.runtime.expression;

import java.io.Serializable;
import java.util.List;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.BooleanType;
import org.apache.flink.table.types.logical.LogicalType;
import org.jspecify.annotations.Nullable;

/** A scalar expression over the columns of a batch, with the types that Flink derived. */
@Internal
public sealed interface Expression extends Serializable {
    LogicalType type();

    /** A column of the input. */
    record ColumnReference(int index, LogicalType type) implements Expression {}

    /**
     * A column that Flink's code takes to be NOT NULL. Where it is NULL all the same, some of that
     * code sees a NULL and the rest a default such as -1, so the kernels decline those rows.
     */
    record NotNull(ColumnReference column) implements Expression {
        @Override
        public LogicalType type() {
            return column.type();
        }
    }

    /**
     * A constant.
     *
     * @param value null for NULL; else a Boolean; a Long for integers, dates, times and intervals,
     *     in the units of {@link io.flinkgpu.runtime.batch.PhysicalType}; a Double for FLOAT and
     *     DOUBLE; a BigInteger for decimals (unscaled) and timestamps (nanoseconds); a String for
     *     text and for symbols such as {@code YEAR}; a byte array for binary strings
     */
    record Literal(@Nullable Serializable value, LogicalType type) implements Expression {
        public static Literal of(boolean value) {
            return new Literal(value, new BooleanType());
        }
    }

    /**
     * A call of a built-in function. As in Flink's plans, the arguments of arithmetic and
     * comparisons may differ in type.
     *
     * @param function the operator's name in upper case, such as {@code +}, {@code IS NULL} or
     *     {@code SUBSTRING}
     * @param zone the session's time zone, for {@link java.util.TimeZone#getTimeZone(String)}
     */
    record Call(String function, List<Expression> arguments, LogicalType type, String zone)
            implements Expression {
        /** A call in a session whose time zone is UTC. */
        public Call(String function, List<Expression> arguments, LogicalType type) {
            this(function, arguments, type, "UTC");
        }
    }
}
