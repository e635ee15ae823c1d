package io.flinkgpu.planner.ordering;

import io.flinkgpu.planner.ordering.JoinRegion.Condition;
import io.flinkgpu.planner.ordering.JoinRegion.Input;
import io.flinkgpu.planner.ordering.search.JoinGraph.PartitionPruning;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.TableScan;
import org.apache.calcite.rel.metadata.RelColumnOrigin;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.sql.SqlKind;
import org.apache.flink.table.api.config.OptimizerConfigOptions;
import org.apache.flink.table.connector.source.abilities.SupportsDynamicFiltering;
import org.apache.flink.table.planner.plan.schema.TableSourceTable;
import org.apache.flink.table.planner.utils.DynamicPartitionPruningUtils;
import org.apache.flink.table.planner.utils.ShortcutUtils;

/**
 * Finds the pairs of inputs for which Flink could prune partitions while the job runs: a filtered
 * dimension, and a fact table whose partition column is the key of their join.
 */
final class PartitionPruningFinder {
    private PartitionPruningFinder() {}

    static List<PartitionPruning> in(JoinRegion region) {
        List<PartitionPruning> found = new ArrayList<>();
        for (Condition condition : region.conditions()) {
            if (condition.expression() instanceof RexCall call
                    && call.isA(SqlKind.EQUALS)
                    && call.getOperands().get(0) instanceof RexInputRef first
                    && call.getOperands().get(1) instanceof RexInputRef second) {
                between(region, first.getIndex(), second.getIndex()).ifPresent(found::add);
                between(region, second.getIndex(), first.getIndex()).ifPresent(found::add);
            }
        }
        return found;
    }

    private static Optional<PartitionPruning> between(
            JoinRegion region, int factField, int dimensionField) {
        int fact = region.inputOf(factField);
        int dimension = region.inputOf(dimensionField);
        Input input = region.inputs().get(fact);
        return readsPrunableSource(input.node())
                        && isAccepted(input.node(), factField - input.offset())
                        && DynamicPartitionPruningUtils.isDppDimSide(
                                region.inputs().get(dimension).node())
                ? Optional.of(new PartitionPruning(1L << fact, 1L << dimension))
                : Optional.empty();
    }

    private static boolean readsPrunableSource(RelNode node) {
        if (node instanceof TableScan scan) {
            return scan.getTable() instanceof TableSourceTable table
                    && table.tableSource() instanceof SupportsDynamicFiltering
                    && ShortcutUtils.unwrapTableConfig(scan)
                            .get(OptimizerConfigOptions.TABLE_OPTIMIZER_DYNAMIC_FILTERING_ENABLED);
        }
        return node.getInputs().stream().anyMatch(PartitionPruningFinder::readsPrunableSource);
    }

    private static boolean isAccepted(RelNode node, int field) {
        Set<RelColumnOrigin> origins =
                node.getCluster().getMetadataQuery().getColumnOrigins(node, field);
        for (RelColumnOrigin origin : origins == null ? Set.<RelColumnOrigin>of() : origins) {
            if (origin.getOriginTable() instanceof TableSourceTable table
                    && table.tableSource() instanceof SupportsDynamicFiltering source) {
                List<String> accepted = source.listAcceptedFilterFields();
                if (accepted != null
                        && accepted.contains(
                                table.getRowType()
                                        .getFieldNames()
                                        .get(origin.getOriginColumnOrdinal()))) {
                    return true;
                }
            }
        }
        return false;
    }
}
