package io.flinkgpu.planner.rule;

import io.flinkgpu.adapter.BatchSink;
import io.flinkgpu.formats.sink.SinkPlan;
import io.flinkgpu.formats.sink.encoding.SinkTable;
import io.flinkgpu.lakehouse.sink.TableSink;
import io.flinkgpu.lakehouse.sink.TargetTable;
import io.flinkgpu.planner.node.GpuNode;
import io.flinkgpu.planner.node.Layout;
import io.flinkgpu.planner.node.StagePart;
import io.flinkgpu.planner.scan.FileSinks;
import io.flinkgpu.planner.scan.LakehouseSinks;
import io.flinkgpu.runtime.engine.SortKey;
import io.flinkgpu.runtime.sort.SortStep;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.flink.table.api.config.ExecutionConfigOptions;
import org.apache.flink.table.planner.plan.nodes.physical.batch.BatchPhysicalSink;
import org.apache.flink.table.runtime.operators.sink.constraint.ConstraintEnforcerExecutor;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/** Writes Parquet, ORC and Arrow files, and Paimon and Iceberg tables, straight from batches. */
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
    public Optional<String> fallbackReason(BatchPhysicalSink sink, Planning planning) {
        if (LakehouseSinks.isLakehouse(sink)) {
            return LakehouseSinks.unsupportedReason(
                    sink, planning.settings().config(), columns -> inputReason(sink, columns));
        }
        return FileSinks.unsupportedReason(sink, planning.settings().config())
                .or(() -> inputReason(sink, FileSinks.table(sink).rowType()))
                .or(() -> partitionReason(FileSinks.table(sink)));
    }

    private static Optional<String> inputReason(BatchPhysicalSink sink, RowType declared) {
        return ColumnTypes.storedAlike(ColumnTypes.of(sink.getInput()), declared.getChildren())
                ? Optional.empty()
                : Optional.of("its input differs in type from the table");
    }

    private static Optional<String> partitionReason(SinkTable table) {
        List<LogicalType> declared = table.rowType().getChildren();
        return table.partitionKeys().stream()
                .map(key -> declared.get(table.rowType().getFieldIndex(key)))
                .filter(
                        type ->
                                !type.is(LogicalTypeFamily.PREDEFINED)
                                        || type.is(LogicalTypeFamily.APPROXIMATE_NUMERIC))
                .findFirst()
                .map(type -> "a partition key has the type " + type.asSummaryString());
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
    public GpuNode convert(BatchPhysicalSink sink, Conversion conversion) {
        GpuNode input = conversion.input(sink, 0);
        String name = sink.contextResolvedTable().getIdentifier().asSummaryString();
        if (LakehouseSinks.isLakehouse(sink)) {
            TargetTable<?> target = LakehouseSinks.table(sink);
            RowType columns = target.layout().rowType();
            return end(
                    target.shufflesByPartition()
                            ? input.groupedBy(target.partitionColumns())
                            : input,
                    name,
                    columns,
                    new TableSink<>(name, target, constraints(columns, conversion)));
        }
        SinkTable table = FileSinks.table(sink);
        List<SortKey> partitions = table.partitionOrder();
        if (!input.layout().isSortedBy(partitions)) {
            // Each task sorts its own rows. An order that the input has stays within each
            // partition.
            List<SortKey> order = new ArrayList<>(partitions);
            input.layout().order().stream()
                    .filter(
                            key ->
                                    partitions.stream()
                                            .noneMatch(first -> first.column() == key.column()))
                    .forEach(order::add);
            List<String> names =
                    partitions.stream()
                            .map(key -> table.rowType().getFieldNames().get(key.column()))
                            .toList();
            input =
                    input.then(
                            GpuNode.Label.of("GpuSort")
                                    .with("eachTaskBy", String.join(", ", names)),
                            new StagePart.Steps(
                                    List.of(
                                            new SortStep.Factory(
                                                    List.copyOf(order), 0, Long.MAX_VALUE))),
                            new Layout(input.layout().distribution(), order));
        }
        return end(
                input,
                name,
                table.rowType(),
                new SinkPlan(
                        table,
                        constraints(table.rowType(), conversion),
                        conversion.settings().classLoader()));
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

    private static GpuNode end(GpuNode input, String table, RowType columns, BatchSink<?> sink) {
        return input.then(
                GpuNode.Label.of("GpuSink")
                        .with("table", table)
                        .with("fields", String.join(", ", columns.getFieldNames())),
                new StagePart.Sink(sink),
                input.layout());
    }
}
