package io.flinkgpu.runtime.join;

import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.batch.row.BatchRow;
import io.flinkgpu.runtime.batch.row.Int128Values;
import io.flinkgpu.runtime.engine.Engine;
import io.flinkgpu.runtime.engine.Reduction;
import io.flinkgpu.runtime.expression.Expression;
import io.flinkgpu.runtime.expression.Expression.Literal;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.logical.BooleanType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.LogicalTypeRoot;

/**
 * The values, or the range of values, in one key column of a build side. A scan uses them as a
 * dynamic filter, to skip files and row groups. They must not be used to filter single rows,
 * because text that is not valid UTF-8 does not survive as a literal.
 *
 * @param values all of them, or the ends of their range
 * @param withNull whether NULL may be among the keys, and matches NULL
 */
@Internal
public record BuildKeyValues(
        LogicalType type, List<Literal> values, boolean isRange, boolean withNull) {
    /** Each listed value may be compared with the bounds of each block. */
    private static final int MOST_LISTED = 1024;

    /**
     * Among more rows, looking for the distinct values, or the ends of strings, would add to the
     * join's cost.
     */
    private static final int MOST_ROWS_TO_LIST = 1 << 16;

    public static boolean supports(LogicalType type) {
        return type.is(LogicalTypeRoot.DATE)
                || type.isAnyOf(
                        LogicalTypeFamily.EXACT_NUMERIC,
                        LogicalTypeFamily.CHARACTER_STRING,
                        LogicalTypeFamily.TIMESTAMP);
    }

    /**
     * Allocates engine memory. Gives nothing where it would cost more than it is likely to save.
     */
    static Optional<BuildKeyValues> of(Batch rows, int column, boolean nullsEqual, Engine engine) {
        LogicalType type = rows.types().get(column);
        if (rows.rowCount() <= MOST_ROWS_TO_LIST) {
            try (Batch distinct = engine.groupAndReduce(rows, new int[] {column}, List.of())) {
                if (distinct.rowCount() <= MOST_LISTED) {
                    return literals(distinct, type, engine)
                            .map(
                                    values ->
                                            new BuildKeyValues(
                                                    type,
                                                    values,
                                                    false,
                                                    nullsEqual
                                                            && values.size()
                                                                    < distinct.rowCount()));
                }
            }
        } else if (type.is(LogicalTypeFamily.CHARACTER_STRING)) {
            return Optional.empty();
        }
        List<Reduction> ends =
                Stream.of(Reduction.Kind.MIN, Reduction.Kind.MAX)
                        .map(kind -> new Reduction(kind, column, type.copy(true)))
                        .toList();
        try (Batch range = engine.groupAndReduce(rows, new int[0], ends)) {
            return literals(range, type, engine)
                    .map(values -> new BuildKeyValues(type, values, !values.isEmpty(), nullsEqual));
        }
    }

    /** Gives nothing if a file has put more digits into a decimal than its type has. */
    private static Optional<List<Literal>> literals(Batch batch, LogicalType type, Engine engine) {
        List<Literal> values = new ArrayList<>();
        try (Batch host = engine.download(batch)) {
            BatchRow row = new BatchRow(host);
            for (int index = 0; index < host.rowCount(); index++) {
                row.moveTo(index);
                for (int field = 0; field < row.getArity(); field++) {
                    if (!row.isNullAt(field)) {
                        Object value = RowData.createFieldGetter(type, field).getFieldOrNull(row);
                        if (value == null) {
                            return Optional.empty();
                        }
                        values.add(new Literal(external(value), type));
                    }
                }
            }
        }
        return Optional.of(List.copyOf(values));
    }

    private static Serializable external(Object value) {
        if (value instanceof DecimalData decimal) {
            return decimal.toBigDecimal().unscaledValue();
        }
        if (value instanceof TimestampData timestamp) {
            return Int128Values.nanoseconds(timestamp);
        }
        return value instanceof Number integer
                ? (Serializable) integer.longValue()
                : value.toString();
    }

    /** A condition that a column meets wherever it holds one of the values. */
    public Expression asFilterOn(int column) {
        Expression key = new Expression.ColumnReference(column, type);
        Expression held =
                isRange
                        ? call(
                                "AND",
                                Stream.of(
                                        call(">=", Stream.of(key, values.get(0))),
                                        call("<=", Stream.of(key, values.get(1)))))
                        : call("IN", Stream.concat(Stream.of(key), values.stream()));
        return withNull ? call("OR", Stream.of(held, call("IS NULL", Stream.of(key)))) : held;
    }

    private static Expression call(String function, Stream<Expression> arguments) {
        return new Expression.Call(function, arguments.toList(), new BooleanType());
    }
}
