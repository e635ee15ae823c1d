package io.flinkgpu.planner.statistics;

import io.flinkgpu.planner.estimate.RelationEstimate;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.Calc;
import org.apache.calcite.rel.core.Correlate;
import org.apache.calcite.rel.core.Exchange;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.Sort;
import org.apache.calcite.rel.core.TableScan;
import org.apache.calcite.rel.core.Union;
import org.apache.calcite.rel.core.Values;
import org.apache.calcite.rel.core.Window;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexLocalRef;
import org.apache.calcite.rex.RexProgram;
import org.apache.calcite.util.ImmutableBitSet;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.planner.plan.nodes.calcite.Expand;
import org.apache.flink.table.planner.plan.nodes.calcite.Rank;
import org.apache.flink.table.planner.plan.nodes.physical.batch.BatchPhysicalCorrelate;
import org.apache.flink.table.planner.plan.nodes.physical.batch.BatchPhysicalGroupAggregateBase;
import org.apache.flink.table.planner.plan.nodes.physical.batch.BatchPhysicalOverAggregateBase;
import org.apache.flink.table.planner.plan.nodes.physical.batch.runtimefilter.BatchPhysicalRuntimeFilter;
import org.apache.flink.table.planner.plan.schema.IntermediateRelTable;
import org.apache.flink.table.runtime.operators.rank.ConstantRankRange;
import org.jspecify.annotations.Nullable;

/**
 * Estimates the size of logical nodes and of Flink's batch physical nodes, from the statistics on
 * their scans. Nodes that it has no model for get Calcite's row count.
 *
 * <p>Results are remembered by node identity, so an instance serves one planning run on one thread.
 */
@Internal
public sealed class Estimates permits ReportEstimates {
    private final Map<RelNode, RelationEstimate> estimates = new IdentityHashMap<>();
    private final Map<RelNode, Boolean> known = new IdentityHashMap<>();

    /** The number of rows that the node produces, at least one. */
    public double rows(RelNode node) {
        return estimate(node).rows();
    }

    /** The average size of one of the node's rows in columnar form, at least one byte. */
    public double rowBytes(RelNode node) {
        return estimate(node).rowBytes();
    }

    /** The number of different combinations of the given fields, between one and the row count. */
    public double distinct(RelNode node, ImmutableBitSet fields) {
        return estimate(node).distinct(fields);
    }

    /** Whether every source below the node has a real row count, rather than Flink's default. */
    public boolean isKnown(RelNode node) {
        Boolean result = known.get(node);
        if (result == null) {
            if (node instanceof TableScan scan) {
                RelNode block = block(scan);
                result = block == null ? rowCount(scan).isPresent() : isKnown(block);
            } else {
                result =
                        node.getInputs().isEmpty()
                                ? node instanceof Values
                                : node.getInputs().stream().allMatch(this::isKnown);
            }
            known.put(node, result);
        }
        return result;
    }

    /** All that is believed about the node's rows and columns. */
    public RelationEstimate estimate(RelNode node) {
        RelationEstimate estimate = estimates.get(node);
        if (estimate == null) {
            estimate = derive(node);
            estimates.put(node, estimate);
        }
        return estimate;
    }

    /** Empty if only Flink's default is at hand. */
    OptionalDouble rowCount(TableScan scan) {
        return ScanEstimates.hasRowCount(scan)
                ? OptionalDouble.of(scan.getTable().getRowCount())
                : OptionalDouble.empty();
    }

    RelationEstimate derive(RelNode node) {
        RexBuilder rexBuilder = node.getCluster().getRexBuilder();
        if (node instanceof TableScan scan) {
            RelNode block = block(scan);
            return block == null
                    ? ScanEstimates.of(scan, rowCount(scan).orElse(scan.getTable().getRowCount()))
                    : estimate(block);
        } else if (node instanceof Values values) {
            return UnknownColumns.padded(values.getTuples().size(), List.of(), node.getRowType());
        } else if (node instanceof Filter filter) {
            return new Selectivity(rexBuilder)
                    .filter(estimate(filter.getInput()), filter.getCondition());
        } else if (node instanceof Project project) {
            return ProjectionEstimates.project(estimate(project.getInput()), project.getProjects());
        } else if (node instanceof Calc calc) {
            return calc(calc);
        } else if (node instanceof Join join) {
            return new JoinEstimate(
                            estimate(join.getLeft()),
                            estimate(join.getRight()),
                            join.getCondition(),
                            rexBuilder)
                    .result(join.getJoinType());
        } else if (node instanceof Aggregate aggregate) {
            return AggregateEstimates.of(aggregate, estimate(aggregate.getInput()));
        } else if (node instanceof BatchPhysicalGroupAggregateBase aggregate) {
            return AggregateEstimates.of(aggregate, estimate(aggregate.getInput()));
        } else if (node instanceof Sort sort) {
            return sort(sort);
        } else if (node instanceof Union union) {
            return UnionEstimates.of(
                    union, union.getInputs().stream().map(this::estimate).toList());
        } else if (node instanceof Expand expand) {
            return UnionEstimates.of(expand, estimate(expand.getInput()));
        } else if (node instanceof Rank rank) {
            return rank(rank);
        } else if (node instanceof Exchange
                || node instanceof Window
                || node instanceof BatchPhysicalOverAggregateBase
                || node instanceof Correlate
                || node instanceof BatchPhysicalCorrelate) {
            RelationEstimate input = estimate(node.getInput(0));
            return UnknownColumns.padded(input.rows(), input.columns(), node.getRowType());
        } else if (node instanceof BatchPhysicalRuntimeFilter filter) {
            // The join above accounts for the rows that this node drops.
            return estimate(filter.getRight());
        }
        return UnknownColumns.padded(rowsWithoutModel(node), List.of(), node.getRowType());
    }

    double rowsWithoutModel(RelNode node) {
        Double rows = node.getCluster().getMetadataQuery().getRowCount(node);
        return rows == null ? Double.MAX_VALUE : rows;
    }

    /** The plan behind a scan of a block that Flink has optimized by itself. */
    private static @Nullable RelNode block(TableScan scan) {
        return scan.getTable() instanceof IntermediateRelTable table ? table.relNode() : null;
    }

    private RelationEstimate calc(Calc calc) {
        RexProgram program = calc.getProgram();
        RelationEstimate input = estimate(calc.getInput());
        RexLocalRef condition = program.getCondition();
        if (condition != null) {
            input =
                    new Selectivity(calc.getCluster().getRexBuilder())
                            .filter(input, program.expandLocalRef(condition));
        }
        return ProjectionEstimates.project(input, program.expandList(program.getProjectList()));
    }

    private RelationEstimate sort(Sort sort) {
        RelationEstimate input = estimate(sort.getInput());
        return sort.fetch instanceof RexLiteral fetch && fetch.getValue() instanceof Number limit
                ? input.sampled(Math.min(1, limit.doubleValue() / input.rows()))
                : input;
    }

    private RelationEstimate rank(Rank rank) {
        RelationEstimate input = estimate(rank.getInput());
        double rows =
                rank.rankRange() instanceof ConstantRankRange range
                        ? Math.min(
                                input.rows(),
                                input.distinct(rank.partitionKey()) * range.getRankEnd())
                        : input.rows();
        return UnknownColumns.padded(rows, input.columns(), rank.getRowType());
    }
}
