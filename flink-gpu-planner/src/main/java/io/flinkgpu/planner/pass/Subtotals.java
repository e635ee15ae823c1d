package io.flinkgpu.planner.pass;

import io.flinkgpu.planner.estimate.ColumnEstimate;
import io.flinkgpu.planner.plan.AggregateNode;
import io.flinkgpu.planner.plan.NodeHeader;
import io.flinkgpu.planner.plan.NodeLabel;
import io.flinkgpu.planner.plan.PlanNode;
import io.flinkgpu.planner.plan.spec.ColumnNumbers;
import io.flinkgpu.planner.plan.spec.Projection;
import io.flinkgpu.planner.plan.spec.Scalar;
import io.flinkgpu.planner.plan.spec.StepSpec;
import io.flinkgpu.runtime.aggregate.AggregateStep;
import io.flinkgpu.runtime.engine.Reduction;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.jspecify.annotations.Nullable;

/**
 * What an aggregate needs of a node below it: some columns, and some totals over the rows that are
 * equal in those columns. To sum the prices of sales by their item's name, it needs of the sales
 * only the column {@code item} and the total {@code SUM(price)}.
 *
 * <p>A node "gives" subtotals if its output has those columns, and then one for each total.
 *
 * @param columns in ascending order
 */
record Subtotals(int[] columns, List<Total> totals) {
    /** It takes a million values of this many digits to overflow a sum. */
    private static final int MOST_SUMMED_DIGITS = 32;

    private static final double TOTAL_BYTES = 16;

    /**
     * @param argument over the node's columns, or null for a count of rows
     */
    record Total(Reduction.Kind kind, @Nullable Scalar argument, LogicalType type) {
        private static Total of(Reduction reduction, List<LogicalType> types) {
            int column = reduction.column();
            return new Total(
                    reduction.kind(),
                    column < 0 ? null : new Scalar.Column(column, types.get(column)),
                    reduction.resultType());
        }

        private Reduction over(int column) {
            return new Reduction(kind, column, type);
        }

        /**
         * Whether merging subtotals gives the same value. A sum of floats depends on the order of
         * the additions, and so does the overflow of wide decimals.
         */
        private boolean isExactInParts() {
            return switch (kind) {
                case COUNT, COUNT_ROWS, MIN, MAX -> true;
                case SUM, SUM_FROM_ZERO ->
                        argument != null && argument.type() instanceof DecimalType decimal
                                ? decimal.getPrecision() <= MOST_SUMMED_DIGITS
                                : type.is(LogicalTypeFamily.INTEGER_NUMERIC);
                default -> false;
            };
        }

        /**
         * Whether an outer join may pad the total with NULL, in place of padding the rows. That is
         * wrong for COUNT(*) and SUM(COALESCE(x, 1)), to which a row of NULLs adds something, and
         * for a sum in which NULL stands for an overflow.
         */
        boolean allowsPadding() {
            return argument != null
                    && argument.copiedColumn() >= 0
                    && over(0).merging(0).kind() != Reduction.Kind.SUM_STRICT;
        }
    }

    /** What an aggregate needs of its input, if it can merge subtotals into the same result. */
    static Optional<Subtotals> neededBy(AggregateNode aggregate) {
        List<StepSpec> steps = aggregate.steps();
        if (aggregate.phase() == AggregateStep.Phase.FINAL
                || !aggregate.canSkipGroups()
                || steps.size() != 3
                || !(steps.get(0) instanceof StepSpec.Project arguments)
                || !arguments.projection().isIdentity(aggregate.input().width())) {
            return Optional.empty();
        }
        List<Reduction> reductions = grouping(aggregate).reductions();
        Subtotals needed =
                of(
                        IntStream.concat(
                                Arrays.stream(aggregate.keys()),
                                reductions.stream()
                                        .filter(Subtotals::takesAnyRow)
                                        .mapToInt(Reduction::column)),
                        reductions.stream()
                                .filter(reduction -> !takesAnyRow(reduction))
                                .map(reduction -> Total.of(reduction, aggregate.input().types()))
                                .distinct()
                                .toList());
        return Optional.of(needed)
                .filter(any -> needed.totals.stream().allMatch(Total::isExactInParts));
    }

    private static AggregateStep.Factory grouping(AggregateNode aggregate) {
        return (AggregateStep.Factory) ((StepSpec.Run) aggregate.steps().get(1)).step();
    }

    /** Such a column depends on the keys, and so can be grouped by as they are. */
    private static boolean takesAnyRow(Reduction reduction) {
        return reduction.kind() == Reduction.Kind.ANY;
    }

    private static Subtotals of(IntStream columns, List<Total> totals) {
        return new Subtotals(columns.distinct().sorted().toArray(), totals);
    }

    /** Rewrites the aggregate so that it merges these subtotals, which a node gives. */
    AggregateNode mergedBy(AggregateNode aggregate, PlanNode given) {
        List<Reduction> merges = new ArrayList<>();
        for (Reduction reduction : grouping(aggregate).reductions()) {
            merges.add(
                    reduction.merging(
                            takesAnyRow(reduction)
                                    ? position(reduction.column())
                                    : columns.length
                                            + totals.indexOf(
                                                    Total.of(
                                                            reduction,
                                                            aggregate.input().types()))));
        }
        int[] keys = Arrays.stream(aggregate.keys()).map(this::position).toArray();
        return new AggregateNode(
                aggregate.header(),
                given,
                keys,
                aggregate.phase(),
                List.of(
                        new StepSpec.Run(
                                new AggregateStep.Factory(
                                        aggregate.phase(),
                                        given.types(),
                                        keys,
                                        List.copyOf(merges))),
                        aggregate.steps().get(2)),
                true,
                aggregate.stateBytes(),
                aggregate.inOneTask());
    }

    /** Makes the early aggregate, which computes these subtotals from a node's rows. */
    AggregateNode computedFrom(PlanNode rows, AggregateStep.Phase phase, double groups) {
        List<Scalar> arguments =
                totals.stream().map(Total::argument).filter(Objects::nonNull).distinct().toList();
        List<Scalar> inputs =
                Stream.concat(
                                Projection.identity(rows.types())
                                        .select(columns)
                                        .outputs()
                                        .stream(),
                                arguments.stream())
                        .toList();
        List<Reduction> reductions =
                totals.stream()
                        .map(
                                total ->
                                        total.over(
                                                total.argument() == null
                                                        ? -1
                                                        : columns.length
                                                                + arguments.indexOf(
                                                                        total.argument())))
                        .toList();
        NodeHeader header = header(rows, groups / rows.size().rows()).forAdded("");
        NodeLabel label =
                NodeLabel.of("GpuAggregate")
                        .withNames("groupBy", ColumnNumbers.pick(rows.names(), columns))
                        .withNames("select", header.rowType().getFieldNames())
                        .with("phase", "early");
        return new AggregateNode(
                header.withLabel(label),
                rows,
                columns,
                phase,
                List.of(
                        new StepSpec.Project(
                                new Projection(inputs, null), "an argument", rows.types()),
                        new StepSpec.Run(
                                new AggregateStep.Factory(
                                        phase,
                                        inputs.stream().map(Scalar::type).toList(),
                                        ColumnNumbers.all(columns.length),
                                        reductions))),
                true,
                header.size().bytes(),
                false);
    }

    /** The header of a node once it gives these subtotals, and only a share of its rows remain. */
    NodeHeader header(PlanNode node, double share) {
        double rows = node.size().rows() * share;
        NodeHeader header = node.header().select(columns).withRows(rows);
        ColumnEstimate estimate =
                new ColumnEstimate(
                        rows, rows, 0, 0, null, TOTAL_BYTES, new ColumnEstimate.Origin(rows));
        for (Total total : totals) {
            header = header.withColumn("subtotal", total.type(), estimate);
        }
        return header;
    }

    /**
     * What is needed of an input, if all the arguments can be computed from it.
     *
     * @param overInput gives an argument over the input's columns
     */
    Optional<Subtotals> ofInput(
            IntStream inputColumns, Function<Scalar, Optional<Scalar>> overInput) {
        List<Total> moved = new ArrayList<>();
        for (Total total : totals) {
            Optional<Scalar> argument = Optional.ofNullable(total.argument()).flatMap(overInput);
            if (total.argument() != null && argument.isEmpty()) {
                return Optional.empty();
            }
            moved.add(new Total(total.kind(), argument.orElse(null), total.type()));
        }
        return Optional.of(of(inputColumns, moved));
    }

    /** The expression over new column numbers, or empty if a column that it reads gets -1. */
    static Optional<Scalar> renumbered(Scalar expression, IntUnaryOperator newNumber) {
        return Arrays.stream(expression.readColumns())
                        .map(newNumber)
                        .allMatch(column -> column >= 0)
                ? Optional.of(expression.mapColumns(newNumber))
                : Optional.empty();
    }

    /** The position of one of the {@link #columns} in a node that gives these subtotals. */
    int position(int column) {
        return Arrays.binarySearch(columns, column);
    }

    /** The positions of the totals in a node that gives these subtotals. */
    IntStream positionsOfTotals() {
        return IntStream.range(columns.length, columns.length + totals.size());
    }
}
