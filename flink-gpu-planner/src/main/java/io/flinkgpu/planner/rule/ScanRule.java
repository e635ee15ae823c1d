package io.flinkgpu.planner.rule;

import static java.util.Objects.requireNonNull;

import io.flinkgpu.formats.source.ScanPlan;
import io.flinkgpu.planner.expression.Columns;
import io.flinkgpu.planner.expression.ExpressionCompiler;
import io.flinkgpu.planner.expression.Totality;
import io.flinkgpu.planner.node.Distribution;
import io.flinkgpu.planner.node.GpuNode;
import io.flinkgpu.planner.node.Layout;
import io.flinkgpu.planner.node.StagePart;
import io.flinkgpu.planner.scan.FileScans;
import io.flinkgpu.planner.scan.FileTables;
import io.flinkgpu.planner.scan.Usage;
import io.flinkgpu.runtime.expression.Expression;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.flink.table.planner.functions.sql.FlinkSqlOperatorTable;
import org.apache.flink.table.planner.plan.nodes.physical.batch.BatchPhysicalTableSourceScan;
import org.apache.flink.table.planner.plan.schema.TableSourceTable;

/** Reads files straight into batches. */
final class ScanRule implements Rule.Narrowing<BatchPhysicalTableSourceScan> {
    @Override
    public String name() {
        return "scan";
    }

    @Override
    public Class<BatchPhysicalTableSourceScan> nodeClass() {
        return BatchPhysicalTableSourceScan.class;
    }

    @Override
    public Optional<String> fallbackReason(BatchPhysicalTableSourceScan scan, Planning planning) {
        return FileScans.unsupportedReason(scan);
    }

    /** Decoding saves no more than making rows of the result costs. */
    @Override
    public double gain(BatchPhysicalTableSourceScan scan, Planning planning) {
        return planning.conversionCost(scan);
    }

    @Override
    public GpuNode convert(
            BatchPhysicalTableSourceScan scan,
            int[] columns,
            List<RexNode> filters,
            Conversion conversion) {
        ExpressionCompiler compiler = conversion.compiler();
        TableSourceTable table = requireNonNull(scan.getTable().unwrap(TableSourceTable.class));
        // Flink's own ORC reader skips stripes by every filter, and so meets no error in them.
        List<Expression> pruning =
                (FileTables.parquet(table).isPresent() ? hidingNoError(scan, filters) : filters)
                        .stream().flatMap(filter -> compiler.kernels(filter).stream()).toList();
        RelDataType rowType = Columns.select(scan, columns);
        Usage usage = conversion.usage(scan);
        GpuNode.Label label =
                GpuNode.Label.of("GpuScan")
                        .with(
                                "table",
                                table.contextResolvedTable().getIdentifier().asSummaryString())
                        .with("fields", FileScans.describe(scan, columns, usage));
        boolean ordered = conversion.keepsRowOrder(scan);
        ScanPlan plan = FileScans.plan(scan, columns, pruning, usage, conversion.identity(scan));
        return new GpuNode(
                scan.getCluster(),
                ordered ? label.inFlinksOrder() : label,
                new StagePart.Scan(ordered ? plan.inFileOrder() : plan, FileScans.isText(table)),
                List.of(),
                rowType,
                Layout.unordered(Distribution.ANY),
                conversion.rows(scan));
    }

    /**
     * Filters that fail only rows for which Flink evaluates nothing that can raise an error. It
     * goes from left to right, and stops at FALSE but not at NULL.
     */
    private static List<RexNode> hidingNoError(RelNode scan, List<RexNode> filters) {
        List<RexNode> safe = filters.stream().takeWhile(Totality::isTotal).toList();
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
