package io.flinkgpu.planner.plan.spec;

import io.flinkgpu.planner.plan.property.Usage;
import java.util.List;
import java.util.function.IntUnaryOperator;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.jspecify.annotations.Nullable;

/**
 * A call of a table function.
 *
 * @param function the call as Flink has it, from which the compiler takes only the function
 * @param operands over the columns of the row for which it is called
 * @param condition which results are kept, over their fields
 * @param outer whether a row without results is kept, with NULLs
 */
@Internal
public record TableCall(
        Kind kind,
        Scalar function,
        List<Scalar> operands,
        @Nullable Scalar condition,
        boolean outer,
        List<LogicalType> resultTypes) {
    /** The functions whose work an engine knows, and the rest. */
    public enum Kind {
        UNNEST,
        /** UNNEST with a last field that numbers the elements. */
        UNNEST_WITH_ORDINALITY,
        /**
         * Gives its other operands as many times as the first says, for EXCEPT ALL and INTERSECT
         * ALL.
         */
        REPLICATE,
        OTHER
    }

    public boolean unnests() {
        return kind == Kind.UNNEST || kind == Kind.UNNEST_WITH_ORDINALITY;
    }

    /**
     * Whether Flink's code makes the call. It also does for an outer UNNEST with a condition, which
     * has to be applied before it is known whether a row has results.
     */
    public boolean runsOnHost() {
        return unnests() ? outer && condition != null : outer || kind == Kind.OTHER;
    }

    public TableCall mapColumns(IntUnaryOperator newNumber) {
        return new TableCall(
                kind,
                function,
                operands.stream().map(operand -> operand.mapColumns(newNumber)).toList(),
                condition,
                outer,
                resultTypes);
    }

    /**
     * How much of the row's columns the call looks at.
     *
     * @param results how much of the fields of its results is looked at
     */
    public Usage usage(Usage results) {
        Usage fields = condition == null ? results : results.and(condition.usage(Usage.WHOLE));
        return operands.stream()
                .map(
                        operand ->
                                operand.usage(
                                        unnests()
                                                ? usageOfCollection(operand.type(), fields)
                                                : Usage.WHOLE))
                .reduce(Usage.SHAPE, Usage::and);
    }

    private Usage usageOfCollection(LogicalType collection, Usage fields) {
        int count = resultTypes.size() - (kind == Kind.UNNEST_WITH_ORDINALITY ? 1 : 0);
        Usage unnested = fields.columns(0, count);
        if (collection.is(LogicalTypeRoot.MAP)) {
            return unnested;
        }
        LogicalType element = collection.getChildren().get(0);
        if (!collection.is(LogicalTypeRoot.ARRAY)
                || element.is(LogicalTypeRoot.ROW) && element.getChildren().size() != count) {
            return Usage.WHOLE;
        }
        return Usage.ofPart(0, element.is(LogicalTypeRoot.ROW) ? unnested : unnested.part(0));
    }
}
