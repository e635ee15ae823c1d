package io.flinkgpu.planner.scan;

import io.flinkgpu.hook.Reason;
import io.flinkgpu.lakehouse.connector.Connector;
import io.flinkgpu.lakehouse.connector.UnsupportedTableException;
import io.flinkgpu.lakehouse.sink.TableSink;
import io.flinkgpu.lakehouse.sink.TargetTable;
import java.util.Arrays;
import java.util.Optional;
import java.util.function.Function;
import org.apache.flink.annotation.Internal;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.table.planner.plan.abilities.sink.OverwriteSpec;
import org.apache.flink.table.planner.plan.abilities.sink.PartitioningSpec;
import org.apache.flink.table.planner.plan.abilities.sink.SinkAbilitySpec;
import org.apache.flink.table.planner.plan.nodes.physical.batch.BatchPhysicalSink;
import org.apache.flink.table.types.logical.RowType;

/** Decides whether the plugin can write a table of Paimon's or Iceberg's, and describes it. */
@Internal
public final class LakehouseSinks {
    private LakehouseSinks() {}

    public static boolean isLakehouse(BatchPhysicalSink sink) {
        return Connector.of(sink.tableSink()).isPresent();
    }

    /**
     * Why a sink that {@link #isLakehouse} stays on Flink, if it does.
     *
     * @param inputReason the same for the sink's input, given the table's columns
     */
    public static Optional<String> unsupportedReason(
            BatchPhysicalSink sink,
            ReadableConfig config,
            ClassLoader job,
            Function<RowType, Optional<String>> inputReason) {
        if (!Arrays.stream(sink.abilitySpecs()).allMatch(LakehouseSinks::isOfInsert)) {
            return Optional.of("the statement is not a plain INSERT");
        }
        try {
            RowType columns = table(sink, job).layout().rowType();
            return FileSinks.enforcerReason(columns, config)
                    .map(Reason::toString)
                    .or(() -> inputReason.apply(columns));
        } catch (UnsupportedTableException e) {
            return Optional.ofNullable(e.getMessage());
        }
    }

    private static boolean isOfInsert(SinkAbilitySpec spec) {
        return spec instanceof OverwriteSpec || spec instanceof PartitioningSpec;
    }

    /** The table of a sink that has no {@link #unsupportedReason}. */
    public static TargetTable<?> table(BatchPhysicalSink sink, ClassLoader job) {
        return TableSink.describe(
                sink.tableSink(), sink.contextResolvedTable().getResolvedSchema(), job);
    }
}
