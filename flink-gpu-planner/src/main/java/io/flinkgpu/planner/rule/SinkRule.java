package io.flinkgpu.planner.rule;

import io.flinkgpu.formats.sink.SinkPlan;
import io.flinkgpu.formats.sink.encoding.SinkTable;
import io.flinkgpu.hook.Reason;
import io.flinkgpu.lakehouse.sink.TableSink;
import io.flinkgpu.lakehouse.sink.TargetTable;
import io.flinkgpu.planner.physical.ColumnTypes;
import io.flinkgpu.planner.physical.Planning;
import io.flinkgpu.planner.plan.NodeHeader;
import io.flinkgpu.planner.plan.NodeLabel;
import io.flinkgpu.planner.plan.PlanNode;
import io.flinkgpu.planner.plan.SinkNode;
import io.flinkgpu.planner.plan.property.Requirement;
import io.flinkgpu.planner.plan.property.SortOrder;
import io.flinkgpu.planner.plan.spec.TypeChecks;
import io.flinkgpu.planner.rule.base.Rule;
import io.flinkgpu.planner.rule.base.Translation;
import io.flinkgpu.planner.scan.FileSinks;
import io.flinkgpu.planner.scan.LakehouseSinks;
import java.util.List;
import java.util.Optional;
import org.apache.flink.table.api.config.ExecutionConfigOptions;
import org.apache.flink.table.planner.plan.nodes.physical.batch.BatchPhysicalSink;
import org.apache.flink.table.runtime.operators.sink.constraint.ConstraintEnforcerExecutor;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/**
 * Translates a sink into one that writes straight from batches: to Parquet, ORC or Arrow files, or
 * to a Paimon or Iceberg table.
 */
final class SinkRule implements Rule<BatchPhysicalSink> {
    private static final double GAIN_PER_ROW = 5;

    /** What starting an encoder costs. */
    private static final double FIXED_COST = 50_000;

    @Override
    public String name() {
        return "sink";
    }

    @Override
    public Class<BatchPhysicalSink> nodeClass() {
        return BatchPhysicalSink.class;
    }

    @Override
    public boolean concerns(BatchPhysicalSink sink) {
        return FileSinks.isColumnar(sink) || LakehouseSinks.isLakehouse(sink);
    }

    @Override
    public Optional<Reason> fallbackReason(BatchPhysicalSink sink, Planning planning) {
        if (LakehouseSinks.isLakehouse(sink)) {
            return LakehouseSinks.unsupportedReason(
                            sink,
                            planning.settings().config(),
                            planning.settings().classLoader(),
                            columns -> inputReason(sink, columns).map(Reason::toString))
                    .map(
                            message ->
                                    Reason.ofMessage(
                                            "its connector has to write it, since " + message));
        }
        return FileSinks.unsupportedReason(sink, planning.settings().config())
                .or(() -> inputReason(sink, FileSinks.table(sink).rowType()))
                .or(() -> partitionReason(FileSinks.table(sink)));
    }

    private static Optional<Reason> inputReason(BatchPhysicalSink sink, RowType declared) {
        return TypeChecks.storedAlike(ColumnTypes.of(sink.getInput()), declared.getChildren())
                ? Optional.empty()
                : Optional.of(
                        Reason.of(
                                "its input differs in type from the table",
                                "cast the query's columns to the table's types"));
    }

    private static Optional<Reason> partitionReason(SinkTable table) {
        List<LogicalType> declared = table.rowType().getChildren();
        return table.partitionKeys().stream()
                .map(key -> declared.get(table.rowType().getFieldIndex(key)))
                .filter(
                        type ->
                                !type.is(LogicalTypeFamily.PREDEFINED)
                                        || type.is(LogicalTypeFamily.APPROXIMATE_NUMERIC))
                .findFirst()
                .map(
                        type ->
                                Reason.of(
                                        "a partition key has the type " + type.asSummaryString(),
                                        "partition by text, an exact number or a date"));
    }

    @Override
    public double gain(BatchPhysicalSink sink, Planning planning) {
        return GAIN_PER_ROW * planning.conversionCost(sink.getInput()) - FIXED_COST;
    }

    @Override
    public boolean keepsOrder() {
        return true;
    }

    @Override
    public PlanNode translate(BatchPhysicalSink sink, Translation translation) {
        String name = sink.contextResolvedTable().getIdentifier().asSummaryString();
        Planning planning = translation.planning();
        if (LakehouseSinks.isLakehouse(sink)) {
            ClassLoader job = planning.settings().classLoader();
            TargetTable<?> target = LakehouseSinks.table(sink, job);
            RowType columns = target.layout().rowType();
            return new SinkNode(
                    header(name, columns, translation),
                    translation.input(),
                    new TableSink<>(name, target, constraints(columns, planning), job),
                    target.shufflesByPartition()
                            ? Requirement.groupedBy(target.partitionColumns())
                            : Requirement.NONE);
        }
        SinkTable table = FileSinks.table(sink);
        // Each task writes one partition at a time.
        return new SinkNode(
                header(name, table.rowType(), translation),
                translation.input(),
                new SinkPlan(
                        table,
                        constraints(table.rowType(), planning),
                        planning.settings().classLoader()),
                Requirement.NONE.sortedBy(SortOrder.binary(table.partitionOrder())));
    }

    private static @Nullable ConstraintEnforcerExecutor constraints(
            RowType columns, Planning planning) {
        return ConstraintEnforcerExecutor.create(
                        columns,
                        planning.settings()
                                .config()
                                .get(ExecutionConfigOptions.TABLE_EXEC_SINK_NOT_NULL_ENFORCER),
                        ExecutionConfigOptions.TypeLengthEnforcer.IGNORE,
                        ExecutionConfigOptions.NestedEnforcer.IGNORE)
                .orElse(null);
    }

    private static NodeHeader header(String table, RowType columns, Translation translation) {
        return translation
                .header(
                        NodeLabel.of("GpuSink")
                                .with("table", table)
                                .withNames("fields", columns.getFieldNames()))
                .withRowType(columns);
    }
}
