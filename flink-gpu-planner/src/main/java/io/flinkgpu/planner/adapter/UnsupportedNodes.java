package io.flinkgpu.planner.adapter;

import io.flinkgpu.hook.Reason;
import io.flinkgpu.planner.physical.FlinkNodes;
import io.flinkgpu.planner.plan.FlinkOperator;
import io.flinkgpu.planner.scan.FileSinks;
import org.apache.calcite.rel.RelNode;
import org.apache.flink.table.planner.plan.nodes.physical.batch.BatchPhysicalSink;

/** Says why a node of Flink's plan stays there if no rule translates its kind. */
final class UnsupportedNodes {
    private UnsupportedNodes() {}

    static Reason reason(RelNode node) {
        if (FlinkNodes.isQueryResult(node)) {
            return Reason.secondary("the client takes rows");
        }
        if (node instanceof BatchPhysicalSink sink) {
            return FileSinks.otherKindReason(sink);
        }
        // By name, since not every version of Flink has all these classes.
        return switch (new RelHandle(node).name()) {
            case "Exchange",
                    "RuntimeFilter",
                    "LocalRuntimeFilterBuilder",
                    "GlobalRuntimeFilterBuilder",
                    "DynamicFilteringDataCollector" ->
                    FlinkOperator.SERVES_FLINK;
            case "LookupJoin" ->
                    Reason.of(
                            "the GPU has no lookup join",
                            "leave out FOR SYSTEM_TIME AS OF, if the connector can read the whole table");
            case "Match" -> Reason.of("the GPU has no MATCH_RECOGNIZE");
            case "PythonCalc", "PythonAsyncCalc", "PythonCorrelate", "PythonOverAggregate" ->
                    Reason.of("it calls Python functions", "use built-in or Java functions");
            case "BoundedStreamScan" -> Reason.of("a DataStream gives rows");
            case "LegacyTableSourceScan", "LegacySink" ->
                    Reason.of(
                            "the table has a legacy connector",
                            "declare it with 'connector' instead of 'connector.type'");
            default -> Reason.of("there is no GPU operator for it");
        };
    }
}
