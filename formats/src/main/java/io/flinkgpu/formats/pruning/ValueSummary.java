package io.flinkgpu.formats.pruning;

import io.flinkgpu.runtime.expression.Expression;
import io.flinkgpu.runtime.expression.Expression.Call;
import io.flinkgpu.runtime.expression.Expression.ColumnReference;
import io.flinkgpu.runtime.expression.Expression.Literal;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.IntFunction;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.apache.flink.annotation.Internal;
import org.jspecify.annotations.Nullable;

/**
 * What statistics prove about the values of one column in a block of a file. From such summaries it
 * decides whether the block may hold a row that passes a filter.
 *
 * @param bounds null if unknown
 * @param mayEqual asked only about values within the bounds
 */
@Internal
public record ValueSummary(
        boolean mayHoldNull,
        boolean mayHoldValue,
        @Nullable ValueBounds bounds,
        Predicate<Literal> mayEqual) {
    public static final ValueSummary UNKNOWN = new ValueSummary(true, true, null);

    /** That of a column which the file lacks. */
    public static final ValueSummary MISSING = new ValueSummary(true, false, null);

    /** Each comparison, and what it becomes when its sides are swapped. */
    private static final Map<String, String> MIRRORED =
            Map.of("=", "=", "<>", "<>", "<", ">", "<=", ">=", ">", "<", ">=", "<=");

    public ValueSummary(boolean mayHoldNull, boolean mayHoldValue, @Nullable ValueBounds bounds) {
        this(mayHoldNull, mayHoldValue, bounds, value -> true);
    }

    /** That of a column with one value in every row. */
    public static ValueSummary of(Literal value) {
        return value.value() == null
                ? MISSING
                : new ValueSummary(false, true, ValueBounds.of(value));
    }

    /**
     * Whether a row of the block may pass all conjuncts. Whatever this does not understand may
     * pass.
     *
     * @param summaries by the index of a column reference
     */
    public static boolean mayPass(List<Expression> conjuncts, IntFunction<ValueSummary> summaries) {
        Map<Integer, ValueSummary> known = new HashMap<>();
        return conjuncts.stream()
                .allMatch(
                        conjunct ->
                                mayPass(
                                        conjunct,
                                        column -> known.computeIfAbsent(column, summaries::apply)));
    }

    /** The indexes of the columns that conjuncts name. */
    public static IntStream columns(List<Expression> conjuncts) {
        return conjuncts.stream()
                .flatMapToInt(
                        part ->
                                part instanceof ColumnReference column
                                        ? IntStream.of(column.index())
                                        : columns(
                                                part instanceof Call call
                                                        ? call.arguments()
                                                        : List.of()))
                .distinct();
    }

    private static boolean mayPass(Expression condition, IntFunction<ValueSummary> summaries) {
        if (!(condition instanceof Call call) || call.arguments().isEmpty()) {
            return true;
        }
        List<Expression> arguments = call.arguments();
        Expression first = arguments.get(0);
        ValueSummary summary =
                first instanceof ColumnReference column
                        ? summaries.apply(column.index())
                        : ValueSummary.UNKNOWN;
        return switch (call.function()) {
            case "AND" -> arguments.stream().allMatch(argument -> mayPass(argument, summaries));
            case "OR" -> arguments.stream().anyMatch(argument -> mayPass(argument, summaries));
            case "IS NULL" -> summary.mayHoldNull();
            case "IS NOT NULL" -> summary.mayHoldValue();
            case "IN" ->
                    arguments.stream()
                            .skip(1)
                            .anyMatch(item -> mayCompare(first, "=", item, summaries));
            default ->
                    !MIRRORED.containsKey(call.function())
                            || arguments.size() != 2
                            || mayCompare(first, call.function(), arguments.get(1), summaries);
        };
    }

    private static boolean mayCompare(
            Expression left,
            String operator,
            Expression right,
            IntFunction<ValueSummary> summaries) {
        if (left instanceof Literal && right instanceof ColumnReference) {
            return mayCompare(
                    right, Objects.requireNonNull(MIRRORED.get(operator)), left, summaries);
        }
        if (left instanceof ColumnReference column && right instanceof Literal literal) {
            ValueSummary summary = summaries.apply(column.index());
            ValueBounds bounds = summary.bounds();
            return summary.mayHoldValue()
                    && (bounds == null || bounds.mayCompare(operator, literal))
                    && (!operator.equals("=") || summary.mayEqual().test(literal));
        }
        return true;
    }
}
