package io.flinkgpu.planner.logical;

import java.util.List;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexFieldCollation;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexOver;
import org.apache.calcite.rex.RexWindow;
import org.apache.calcite.sql.SqlAggFunction;
import org.apache.flink.calcite.shaded.com.google.common.collect.ImmutableList;

/** Makes changed copies of calls with {@code OVER}, for which Calcite has no method. */
final class Windows {
    private Windows() {}

    /** A call with the partitions and the frame of another. */
    static RexNode call(
            RexBuilder rex,
            RexOver like,
            SqlAggFunction function,
            RelDataType type,
            List<RexNode> arguments,
            List<RexFieldCollation> order) {
        RexWindow window = like.getWindow();
        return rex.makeOver(
                type,
                function,
                arguments,
                window.partitionKeys,
                ImmutableList.copyOf(order),
                window.getLowerBound(),
                window.getUpperBound(),
                window.isRows(),
                true,
                false,
                like.isDistinct(),
                like.ignoreNulls());
    }
}
