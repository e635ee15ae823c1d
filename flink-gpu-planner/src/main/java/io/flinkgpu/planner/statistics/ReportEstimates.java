package io.flinkgpu.planner.statistics;

import io.flinkgpu.compat.planner.OverSpecs;
import io.flinkgpu.planner.estimate.ColumnEstimate;
import io.flinkgpu.planner.estimate.RelationEstimate;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalDouble;
import java.util.function.Function;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.rel.core.TableScan;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.util.ImmutableBitSet;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.planner.plan.nodes.physical.batch.BatchPhysicalOverAggregate;

/**
 * The estimates that a user is shown, and from which stand-ins get their sizes. They also cover
 * tables without statistics and deduplication, where a job's planner makes do with defaults.
 */
@Internal
public final class ReportEstimates extends Estimates {
    private final Function<TableScan, OptionalDouble> withoutStatistics;

    /**
     * @param withoutStatistics may know the rows of a scan that has no row count
     */
    public ReportEstimates(Function<TableScan, OptionalDouble> withoutStatistics) {
        this.withoutStatistics = withoutStatistics;
    }

    @Override
    OptionalDouble rowCount(TableScan scan) {
        OptionalDouble counted = super.rowCount(scan);
        return counted.isPresent() ? counted : withoutStatistics.apply(scan);
    }

    /** Calcite's count follows from its own count for the input, which may rest on a default. */
    @Override
    double rowsWithoutModel(RelNode node) {
        double rows = super.rowsWithoutModel(node);
        return node.getInputs().isEmpty()
                ? rows
                : rows
                        * (rows(node.getInput(0))
                                / Math.max(1, super.rowsWithoutModel(node.getInput(0))));
    }

    /** A rank runs from 1 to the size of its partition, so a filter on 1 leaves a row for each. */
    @Override
    RelationEstimate derive(RelNode node) {
        RelationEstimate plain = super.derive(node);
        if (!(node instanceof BatchPhysicalOverAggregate over)) {
            return plain;
        }
        double ranks =
                Math.ceil(
                        plain.rows()
                                / distinct(
                                        over.getInput(),
                                        ImmutableBitSet.of(over.partitionKeyIndices())));
        List<ColumnEstimate> columns = new ArrayList<>(plain.columns());
        int column = over.getInput().getRowType().getFieldCount();
        for (AggregateCall call :
                OverSpecs.of(over).getGroups().stream()
                        .flatMap(group -> group.getAggCalls().stream())
                        .toList()) {
            if (List.of(SqlKind.ROW_NUMBER, SqlKind.RANK, SqlKind.DENSE_RANK)
                    .contains(call.getAggregation().getKind())) {
                columns.set(
                        column,
                        new ColumnEstimate(
                                ranks,
                                ranks,
                                1,
                                0,
                                new ColumnEstimate.Range(1, ranks),
                                Long.BYTES,
                                columns.get(column).origin()));
            }
            column++;
        }
        return new RelationEstimate(plain.rows(), columns);
    }
}
