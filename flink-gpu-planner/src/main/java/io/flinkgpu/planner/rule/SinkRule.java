package io.flinkgpu.planner.rule;

import io.flinkgpu.formats.sink.SinkPlan;
import io.flinkgpu.formats.sink.encoding.SinkTable;
import io.flinkgpu.planner.node.GpuNode;
import io.flinkgpu.planner.node.Layout;
import io.flinkgpu.planner.node.StagePart;
import io.flinkgpu.planner.scan.FileSinks;
import io.flinkgpu.runtime.engine.SortKey;
import io.flinkgpu.runtime.sort.SortStep;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.flink.table.api.TableConfig;
import org.apache.flink.table.api.config.ExecutionConfigOptions;
import org.apache.flink.table.planner.plan.nodes.physical.batch.BatchPhysicalSink;
import org.apache.flink.table.runtime.operators.sink.constraint.ConstraintEnforcerExecutor;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;

/** Writes Parquet, ORC and Arrow files straight from batches. */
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
        return FileSinks.isColumnar(sink);
    }

    @Override
    public Optional<String> fallbackReason(BatchPhysicalSink sink, Planning planning) {
        return FileSinks.unsupportedReason(sink, planning.settings().config())
                .or(
                        () ->
                                columnFallbackReason(
                                        FileSinks.table(sink), ColumnTypes.of(sink.getInput())));
    }

    private static Optional<String> columnFallbackReason(SinkTable table, List<LogicalType> given) {
        List<LogicalType> declared = table.rowType().getChildren();
        if (!ColumnTypes.storedAlike(given, declared)) {
            return Optional.of("its input differs in type from the table");
        }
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
        SinkTable table = FileSinks.table(sink);
        GpuNode input = conversion.input(sink, 0);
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
        TableConfig config = conversion.settings().config();
        ConstraintEnforcerExecutor constraints =
                ConstraintEnforcerExecutor.create(
                                table.rowType(),
                                config.get(
                                        ExecutionConfigOptions.TABLE_EXEC_SINK_NOT_NULL_ENFORCER),
                                ExecutionConfigOptions.TypeLengthEnforcer.IGNORE,
                                ExecutionConfigOptions.NestedEnforcer.IGNORE)
                        .orElse(null);
        return input.then(
                GpuNode.Label.of("GpuSink")
                        .with("table", table.identifier().asSummaryString())
                        .with("fields", String.join(", ", table.rowType().getFieldNames())),
                new StagePart.Sink(
                        new SinkPlan(table, constraints, conversion.settings().classLoader())),
                input.layout());
    }
}
