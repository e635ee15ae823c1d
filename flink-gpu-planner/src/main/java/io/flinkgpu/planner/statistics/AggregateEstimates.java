package io.flinkgpu.planner.statistics;

import io.flinkgpu.planner.estimate.RelationEstimate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.sql.SqlKind;
import org.apache.flink.table.planner.plan.nodes.physical.batch.BatchPhysicalGroupAggregateBase;
import org.apache.flink.table.planner.utils.JavaScalaConversionUtil;

/** Estimates the rows and columns that an aggregate produces, from those of its input. */
final class AggregateEstimates {
    /** How many tasks are taken to emit a partial result for the same group. */
    private static final double PARTIAL_RESULTS = 8;

    private AggregateEstimates() {}

    static RelationEstimate of(Aggregate aggregate, RelationEstimate input) {
        double groups = aggregate.getGroupSets().stream().mapToDouble(input::distinct).sum();
        return result(
                input,
                groups,
                aggregate.getGroupSet().asList(),
                aggregate.getAggCallList(),
                false,
                aggregate.getRowType());
    }

    static RelationEstimate of(BatchPhysicalGroupAggregateBase aggregate, RelationEstimate input) {
        List<Integer> keys = new ArrayList<>();
        Arrays.stream(aggregate.grouping()).forEach(keys::add);
        double groups = input.distinct(keys);
        Arrays.stream(aggregate.auxGrouping()).forEach(keys::add);
        double rows =
                aggregate.isFinal() ? groups : Math.min(input.rows(), groups * PARTIAL_RESULTS);
        List<AggregateCall> calls = JavaScalaConversionUtil.toJava(aggregate.getAggCallList());
        return result(input, rows, keys, calls, aggregate.isMerge(), aggregate.getRowType());
    }

    /** A minimum or maximum is one of its argument's values, so it joins as its argument does. */
    private static RelationEstimate result(
            RelationEstimate input,
            double rows,
            List<Integer> keys,
            List<AggregateCall> calls,
            boolean merges,
            RelDataType rowType) {
        RelationEstimate result =
                UnknownColumns.padded(rows, keys.stream().map(input::column).toList(), rowType);
        int width = keys.size() + calls.size();
        if (rowType.getFieldCount() != width || (merges && input.columns().size() != width)) {
            return result;
        }
        for (int field = keys.size(); field < width; field++) {
            AggregateCall call = calls.get(field - keys.size());
            SqlKind kind = call.getAggregation().getKind();
            if (kind == SqlKind.MIN || kind == SqlKind.MAX) {
                result =
                        result.with(field, input.column(merges ? field : call.getArgList().get(0)));
            }
        }
        return result;
    }
}
