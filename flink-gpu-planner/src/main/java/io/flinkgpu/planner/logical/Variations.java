package io.flinkgpu.planner.logical;

import io.flinkgpu.hook.LogicalQuery.Cause;
import io.flinkgpu.hook.LogicalQuery.Variation;
import io.flinkgpu.planner.expression.RowWiseCalls;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.rel.core.Correlate;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.Sort;
import org.apache.calcite.rel.core.Union;
import org.apache.calcite.rel.logical.LogicalTableFunctionScan;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexOver;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.rex.RexSubQuery;
import org.apache.flink.table.planner.functions.sql.SqlWindowTableFunction;

/**
 * Follows the calls whose results may differ between runs through a logical plan, to the columns
 * that they reach and to the filters, keys and limits by which they choose rows.
 */
final class Variations {
    private final RelNode node;
    private final List<Variation> inputs;

    /** The columns of all inputs, side by side. */
    private final List<Set<Cause>> inputColumns = new ArrayList<>();

    private final Set<Cause> rows = new HashSet<>();
    private final Set<Cause> order = new HashSet<>();

    private Variations(RelNode node) {
        this.node = node;
        this.inputs = node.getInputs().stream().map(Variations::of).toList();
        for (Variation input : inputs) {
            inputColumns.addAll(input.columns());
            rows.addAll(input.rows());
        }
    }

    static Variation of(RelNode node) {
        Variations found = new Variations(node);
        List<Set<Cause>> columns = found.columns();
        return new Variation(found.rows, found.order, columns);
    }

    private List<Set<Cause>> columns() {
        int width = node.getRowType().getFieldCount();
        if (node instanceof Project project) {
            order.addAll(inputs.get(0).order());
            return project.getProjects().stream().map(this::causes).toList();
        } else if (node instanceof Filter filter) {
            rows.addAll(causes(filter.getCondition()));
            return inputColumns;
        } else if (node instanceof Join join) {
            rows.addAll(causes(join.getCondition()));
            return inputColumns.subList(0, width);
        } else if (node instanceof Correlate correlate) {
            rows.addAll(ofInputs(correlate.getRequiredColumns().asList()));
            return inputColumns.subList(0, width);
        } else if (node instanceof Sort sort) {
            order.addAll(ofInputs(sort.getCollation().getKeys()));
            if (sort.fetch != null || sort.offset != null) {
                rows.addAll(order);
            }
            return inputColumns;
        } else if (node instanceof Aggregate aggregate) {
            rows.addAll(ofInputs(aggregate.getGroupSet().asList()));
            List<Set<Cause>> columns = new ArrayList<>();
            aggregate.getGroupSet().forEach(key -> columns.add(inputColumns.get(key)));
            aggregate.getAggCallList().forEach(call -> columns.add(causes(call)));
            return columns;
        } else if (node instanceof Union union && union.all) {
            return IntStream.range(0, width)
                    .mapToObj(i -> all(inputs.stream().map(one -> one.columns().get(i)).toList()))
                    .toList();
        } else if (node instanceof LogicalTableFunctionScan scan
                && ((RexCall) scan.getCall()).getOperator() instanceof SqlWindowTableFunction) {
            List<Set<Cause>> columns = new ArrayList<>(inputColumns);
            columns.addAll(Collections.nCopies(width - inputColumns.size(), Set.of()));
            return columns;
        }
        // Any column of any other node may depend on anything that it reads.
        rows.addAll(all(inputColumns));
        node.accept(new Collector(rows));
        return Collections.nCopies(width, Set.copyOf(rows));
    }

    private Set<Cause> causes(RexNode expression) {
        Set<Cause> causes = new HashSet<>();
        expression.accept(new Collector(causes));
        return causes;
    }

    private Set<Cause> causes(AggregateCall call) {
        Set<Cause> causes = ofInputs(call.getArgList());
        if (call.hasFilter()) {
            causes.addAll(inputColumns.get(call.filterArg));
        }
        String name = call.getAggregation().getName();
        if (AggregateKinds.addsFloats(call.getAggregation(), call.getType())) {
            causes.add(new Cause(Cause.Kind.FLOAT_SUM, name));
        } else if (AggregateKinds.seesOrder(call.getAggregation())) {
            causes.add(new Cause(Cause.Kind.ROW_ORDER, name));
        }
        return causes;
    }

    private Set<Cause> ofInputs(List<Integer> columns) {
        return all(columns.stream().map(inputColumns::get).toList());
    }

    private static Set<Cause> all(Collection<Set<Cause>> sets) {
        return sets.stream().flatMap(Set::stream).collect(Collectors.toCollection(HashSet::new));
    }

    /** Adds the causes in the expressions that it visits to a set. */
    private final class Collector extends RexShuttle {
        private final Set<Cause> found;

        Collector(Set<Cause> found) {
            this.found = found;
        }

        @Override
        public RexNode visitInputRef(RexInputRef column) {
            // A table function's arguments refer to a row that is not its input.
            if (column.getIndex() < inputColumns.size()) {
                found.addAll(inputColumns.get(column.getIndex()));
            }
            return column;
        }

        @Override
        public RexNode visitCall(RexCall call) {
            if (!RowWiseCalls.isDeterministic(call)) {
                found.add(new Cause(Cause.Kind.NONDETERMINISTIC, call.getOperator().getName()));
            }
            return super.visitCall(call);
        }

        @Override
        public RexNode visitOver(RexOver call) {
            String name = call.getOperator().getName();
            if (AggregateKinds.addsFloats(call.getAggOperator(), call.getType())) {
                found.add(new Cause(Cause.Kind.FLOAT_SUM, name));
            } else if (AggregateKinds.seesTies(call)
                    && !AggregateKinds.takesMoreKeys(call.getWindow())) {
                found.add(new Cause(Cause.Kind.ROW_ORDER, name));
            }
            return super.visitOver(call);
        }

        @Override
        public RexNode visitSubQuery(RexSubQuery call) {
            Variation subquery = of(call.rel);
            found.addAll(subquery.rows());
            found.addAll(all(subquery.columns()));
            if (!node.getVariablesSet().isEmpty()) {
                // It may read any column of the outer row.
                found.addAll(all(inputColumns));
            }
            return super.visitSubQuery(call);
        }
    }
}
