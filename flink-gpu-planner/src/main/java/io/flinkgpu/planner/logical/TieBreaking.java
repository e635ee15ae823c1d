package io.flinkgpu.planner.logical;

import io.flinkgpu.hook.LogicalQuery.Cause;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.apache.calcite.rel.RelCollations;
import org.apache.calcite.rel.RelFieldCollation;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.Sort;
import org.apache.calcite.rel.logical.LogicalProject;
import org.apache.calcite.rel.logical.LogicalSort;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexFieldCollation;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexOver;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.rex.RexWindow;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.flink.table.planner.calcite.FlinkTypeFactory;
import org.apache.flink.table.types.logical.LogicalTypeFamily;

/**
 * Appends the other columns of the input to the keys of a sort, limit or window. Rows that still
 * tie are then equal, so it does not matter which comes first.
 */
final class TieBreaking {
    private TieBreaking() {}

    static RelNode apply(RelNode node) {
        if (node instanceof Sort sort) {
            return ofSort(sort);
        } else if (node instanceof Project project && project.containsOver()) {
            List<RexNode> more = keys(project.getInput());
            RexBuilder rex = node.getCluster().getRexBuilder();
            return project.accept(
                    new RexShuttle() {
                        @Override
                        public RexNode visitOver(RexOver call) {
                            return AggregateKinds.seesTies(call)
                                            && AggregateKinds.takesMoreKeys(call.getWindow())
                                    ? ofWindow(rex, call, more)
                                    : call;
                        }
                    });
        }
        return node;
    }

    private static RelNode ofSort(Sort sort) {
        RelNode input = sort.getInput();
        List<? extends RexNode> own =
                sort.getCluster().getRexBuilder().identityProjects(input.getRowType());
        List<RexNode> columns = new ArrayList<>(own);
        List<RelFieldCollation> order = new ArrayList<>(sort.getCollation().getFieldCollations());
        for (RexNode key : keys(input)) {
            if (!columns.contains(key)) {
                columns.add(key);
            }
            if (!sort.getSortExps().contains(key)) {
                order.add(new RelFieldCollation(columns.indexOf(key)));
            }
        }
        RelNode sorted =
                LogicalSort.create(
                        LogicalProject.create(
                                input, List.of(), columns, (List<String>) null, Set.of()),
                        RelCollations.of(order),
                        sort.offset,
                        sort.fetch);
        return LogicalProject.create(sorted, List.of(), own, sort.getRowType(), Set.of());
    }

    private static RexNode ofWindow(RexBuilder rex, RexOver call, List<RexNode> more) {
        RexWindow window = call.getWindow();
        List<RexFieldCollation> order = new ArrayList<>(window.orderKeys);
        more.stream()
                .filter(key -> !window.partitionKeys.contains(key))
                .filter(key -> window.orderKeys.stream().noneMatch(own -> own.getKey().equals(key)))
                .forEach(key -> order.add(new RexFieldCollation(key, Set.of())));
        return Windows.call(
                rex, call, call.getAggOperator(), call.getType(), call.getOperands(), order);
    }

    /** The columns that are the same on every run. Flink cannot sort a map, so its text serves. */
    private static List<RexNode> keys(RelNode input) {
        RexBuilder rex = input.getCluster().getRexBuilder();
        List<Set<Cause>> causes = Variations.of(input).columns();
        List<RexNode> keys = new ArrayList<>();
        for (int i = 0; i < causes.size(); i++) {
            if (causes.get(i).stream().allMatch(cause -> cause.kind() == Cause.Kind.FLOAT_SUM)) {
                RexNode column = rex.makeInputRef(input, i);
                keys.add(
                        FlinkTypeFactory.toLogicalType(column.getType())
                                        .is(LogicalTypeFamily.PREDEFINED)
                                ? column
                                : rex.makeAbstractCast(text(rex), column));
            }
        }
        return keys;
    }

    private static RelDataType text(RexBuilder rex) {
        return rex.getTypeFactory()
                .createTypeWithNullability(
                        rex.getTypeFactory().createSqlType(SqlTypeName.VARCHAR, Integer.MAX_VALUE),
                        true);
    }
}
