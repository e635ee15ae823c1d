package io.flinkgpu.planner.rule;

import io.flinkgpu.formats.source.ScanPlan;
import io.flinkgpu.hook.Reason;
import io.flinkgpu.planner.expression.Columns;
import io.flinkgpu.planner.expression.ExpressionCompiler;
import io.flinkgpu.planner.expression.RexFactory;
import io.flinkgpu.planner.expression.SafeExpressions;
import io.flinkgpu.planner.physical.Planning;
import io.flinkgpu.planner.plan.NodeLabel;
import io.flinkgpu.planner.plan.PlanNode;
import io.flinkgpu.planner.plan.ScanNode;
import io.flinkgpu.planner.plan.property.Usage;
import io.flinkgpu.planner.plan.spec.Scalar;
import io.flinkgpu.planner.plan.spec.ScanSource;
import io.flinkgpu.planner.rule.base.Rule;
import io.flinkgpu.planner.rule.base.Translation;
import io.flinkgpu.planner.scan.FileScans;
import io.flinkgpu.planner.scan.FileTables;
import io.flinkgpu.planner.scan.LakehouseScans;
import io.flinkgpu.runtime.expression.Expression;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.IntUnaryOperator;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Calc;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.flink.table.planner.functions.sql.FlinkSqlOperatorTable;
import org.apache.flink.table.planner.plan.nodes.physical.batch.BatchPhysicalTableSourceScan;

/** Translates a table scan into one that reads the table's files straight into batches. */
final class ScanRule implements Rule<BatchPhysicalTableSourceScan> {
    @Override
    public String name() {
        return "scan";
    }

    @Override
    public Class<BatchPhysicalTableSourceScan> nodeClass() {
        return BatchPhysicalTableSourceScan.class;
    }

    @Override
    public Optional<Reason> fallbackReason(BatchPhysicalTableSourceScan scan, Planning planning) {
        return FileScans.unsupportedReason(scan);
    }

    @Override
    public Optional<Reason> consumerReason(
            BatchPhysicalTableSourceScan scan, List<RelNode> consumers) {
        return LakehouseScans.filtersRows(scan)
                        && consumers.stream().anyMatch(ScanRule::hasFailingCondition)
                ? Optional.of(
                        Reason.of(
                                "the connector drops rows on which the query's condition might raise an error",
                                "use only conditions that cannot fail, such as TRY_CAST for CAST"))
                : Optional.empty();
    }

    private static boolean hasFailingCondition(RelNode node) {
        return node instanceof Calc calc
                && calc.getProgram().getCondition() != null
                && !SafeExpressions.cannotFail(
                        calc.getProgram().expandLocalRef(calc.getProgram().getCondition()));
    }

    /** Decoding saves no more than making rows of the result costs. */
    @Override
    public double gain(BatchPhysicalTableSourceScan scan, Planning planning) {
        return planning.conversionCost(scan);
    }

    @Override
    public PlanNode translate(BatchPhysicalTableSourceScan scan, Translation translation) {
        NodeLabel label =
                NodeLabel.of("GpuScan")
                        .with(
                                "table",
                                scan.tableSourceTable()
                                        .contextResolvedTable()
                                        .getIdentifier()
                                        .asSummaryString());
        return new ScanNode(
                translation.header(label),
                new Source(scan, translation.planning(), UUID.randomUUID()),
                translation.keepsRowOrder());
    }

    /**
     * @param listing makes all the copies of one scan read the same files
     */
    private record Source(BatchPhysicalTableSourceScan scan, Planning planning, UUID listing)
            implements ScanSource {
        @Override
        public boolean canFail() {
            return FileScans.isText(scan.tableSourceTable());
        }

        @Override
        public boolean skipsByKeys() {
            return FileTables.parquet(scan.tableSourceTable()).isPresent();
        }

        @Override
        public String describe(int[] columns, Usage usage) {
            return FileScans.describe(scan, columns, usage);
        }

        @Override
        public Optional<Object> decodedAs(int column, Usage usage) {
            return LakehouseScans.reads(scan.tableSourceTable())
                    ? LakehouseScans.decodedAs(scan, column, usage)
                    : FileScans.decodedAs(scan, column, usage);
        }

        @Override
        public ScanPlan plan(
                int[] columns, List<Scalar> conjuncts, Usage usage, IntUnaryOperator scans) {
            ExpressionCompiler compiler = planning.compiler();
            List<RexNode> filters = conjuncts.stream().map(new RexFactory(scan)::of).toList();
            // Flink's own ORC reader skips stripes by every filter, and so meets no error in them.
            List<Expression> pruning =
                    (FileTables.parquet(scan.tableSourceTable()).isPresent()
                                    ? hidingNoError(scan, filters)
                                    : filters)
                            .stream().flatMap(filter -> compiler.kernels(filter).stream()).toList();
            return LakehouseScans.reads(scan.tableSourceTable())
                    ? LakehouseScans.plan(scan, columns, pruning, usage, scans, listing)
                    : FileScans.plan(scan, columns, pruning, usage, scans, listing);
        }
    }

    /**
     * Filters that fail only rows for which Flink evaluates nothing that can raise an error. It
     * goes from left to right, and stops at FALSE but not at NULL.
     */
    private static List<RexNode> hidingNoError(RelNode scan, List<RexNode> filters) {
        List<RexNode> safe = filters.stream().takeWhile(SafeExpressions::cannotFail).toList();
        return safe.size() == filters.size()
                ? filters
                : safe.stream().map(filter -> orAnyNull(scan, filter)).toList();
    }

    private static RexNode orAnyNull(RelNode scan, RexNode filter) {
        RexBuilder builder = scan.getCluster().getRexBuilder();
        List<RexNode> cases = new ArrayList<>(List.of(filter));
        for (int column : Columns.readBy(List.of(filter))) {
            cases.add(
                    builder.makeCall(
                            FlinkSqlOperatorTable.IS_NULL, builder.makeInputRef(scan, column)));
        }
        return RexUtil.composeDisjunction(builder, cases);
    }
}
