package io.flinkgpu.runtime.calc;

import static java.util.Objects.requireNonNull;

import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.batch.Column;
import io.flinkgpu.runtime.batch.ColumnReader;
import io.flinkgpu.runtime.batch.buffer.RawBuffer;
import io.flinkgpu.runtime.engine.host.column.ColumnBuilder;
import io.flinkgpu.runtime.expression.Expression;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.DoubleBinaryOperator;
import java.util.function.DoubleUnaryOperator;
import java.util.function.IntPredicate;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.DecimalDataUtils;
import org.apache.flink.table.runtime.functions.SqlFunctionUtils;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeRoot;

/**
 * Computes logarithms, powers and trigonometry over a column on the CPU, because CUDA's results
 * differ from Java's in their last bits. The loops call the methods that Flink's code calls,
 * without creating a row for each value.
 */
@Internal
public final class MathLoops {
    private static final Map<String, DoubleUnaryOperator> UNARY =
            Map.ofEntries(
                    Map.entry("LN", SqlFunctionUtils::log),
                    Map.entry("LOG", SqlFunctionUtils::log),
                    Map.entry("LOG2", SqlFunctionUtils::log2),
                    Map.entry("LOG10", SqlFunctionUtils::log10),
                    Map.entry("EXP", Math::exp),
                    Map.entry("SIN", Math::sin),
                    Map.entry("COS", Math::cos),
                    Map.entry("TAN", Math::tan),
                    Map.entry("COT", SqlFunctionUtils::cot),
                    Map.entry("ASIN", Math::asin),
                    Map.entry("ACOS", Math::acos),
                    Map.entry("ATAN", Math::atan),
                    Map.entry("SINH", Math::sinh),
                    Map.entry("COSH", Math::cosh),
                    Map.entry("TANH", Math::tanh));

    private static final Map<String, DoubleBinaryOperator> BINARY =
            Map.of("POWER", Math::pow, "LOG", SqlFunctionUtils::log, "ATAN2", Math::atan2);

    private MathLoops() {}

    /** Whether there is a loop for a call whose arguments are columns and literals. */
    public static boolean supports(Expression.Call call) {
        int count = call.arguments().size();
        return (count == 1
                        ? UNARY.containsKey(call.function())
                        : count == 2 && BINARY.containsKey(call.function()))
                && call.type().is(LogicalTypeRoot.DOUBLE)
                && call.arguments().stream().allMatch(MathLoops::isNumber);
    }

    private static boolean isNumber(Expression argument) {
        if (argument instanceof Expression.Literal literal && literal.value() == null) {
            return false;
        }
        return argument.type() instanceof DecimalType decimal
                ? DecimalData.isCompact(decimal.getPrecision())
                : argument.type()
                        .isAnyOf(
                                LogicalTypeRoot.DOUBLE,
                                LogicalTypeRoot.INTEGER,
                                LogicalTypeRoot.BIGINT);
    }

    /** A column for the rows of the run, which the caller closes. */
    static Column evaluate(
            Expression.Call call,
            HostArguments arguments,
            HostArguments.Run run,
            BufferAllocator allocator) {
        List<Expression> operands = call.arguments();
        double[] values = read(operands.get(0), arguments.values(), run);
        if (operands.size() == 1) {
            DoubleUnaryOperator function = requireNonNull(UNARY.get(call.function()));
            Arrays.setAll(values, i -> function.applyAsDouble(values[i]));
        } else {
            DoubleBinaryOperator function = requireNonNull(BINARY.get(call.function()));
            double[] second = read(operands.get(1), arguments.values(), run);
            Arrays.setAll(values, i -> function.applyAsDouble(values[i], second[i]));
        }
        IntPredicate selected = arguments.selection();
        IntPredicate isNull =
                operands.stream()
                        .map(operand -> nulls(operand, arguments.values()))
                        .reduce(IntPredicate::or)
                        .orElseThrow();
        try (ColumnBuilder column = new ColumnBuilder(allocator, call.type(), run.rowCount())) {
            RawBuffer data = column.allocateValues();
            int value = 0;
            for (int row = 0; row < run.rowCount(); row++) {
                boolean called = selected.test(run.from() + row);
                boolean present = called && !isNull.test(run.firstValue() + value);
                data.putLong(row, present ? Double.doubleToRawLongBits(values[value]) : 0);
                if (!present) {
                    column.setNull(row);
                }
                value += called ? 1 : 0;
            }
            return column.build();
        }
    }

    private static IntPredicate nulls(Expression operand, Batch values) {
        return operand instanceof Expression.ColumnReference column
                ? new ColumnReader(values.column(column.index()))::isNull
                : row -> false;
    }

    private static double[] read(Expression operand, Batch batch, HostArguments.Run run) {
        double[] values = new double[run.valueCount()];
        if (operand instanceof Expression.Literal literal) {
            Number number = (Number) requireNonNull(literal.value());
            Arrays.fill(
                    values,
                    number instanceof Double real
                            ? real
                            : exact(number.longValue(), literal.type()));
            return values;
        }
        ColumnReader column =
                new ColumnReader(batch.column(((Expression.ColumnReference) operand).index()));
        boolean real = operand.type().is(LogicalTypeRoot.DOUBLE);
        for (int i = 0; i < values.length; i++) {
            long bits = column.low(run.firstValue() + i);
            values[i] = real ? Double.longBitsToDouble(bits) : exact(bits, operand.type());
        }
        return values;
    }

    private static double exact(long unscaled, LogicalType type) {
        return type instanceof DecimalType decimal
                ? DecimalDataUtils.doubleValue(
                        DecimalData.fromUnscaledLong(
                                unscaled, decimal.getPrecision(), decimal.getScale()))
                : (double) unscaled;
    }
}
