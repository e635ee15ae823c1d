package io.flinkgpu.planner.physical;

import io.flinkgpu.planner.plan.property.SortOrder;
import io.flinkgpu.planner.plan.spec.RowRange;
import io.flinkgpu.planner.plan.spec.TypeChecks;
import io.flinkgpu.runtime.engine.SortKey;
import java.util.List;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Sort;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.planner.codegen.sort.SortCodeGenerator;
import org.apache.flink.table.planner.plan.nodes.exec.spec.SortSpec;
import org.apache.flink.table.planner.plan.utils.SortUtil;

/** Reads how Flink's sorts and limits order and count their rows. */
@Internal
public final class FlinkSorts {
    private static final int NULL_FLAG_BYTES = 1;

    private FlinkSorts() {}

    /** The order that Flink's sort gives the rows of a node by these keys. */
    public static SortOrder order(RelNode rows, List<SortKey> keys, PlanSettings settings) {
        SortOrder binary = SortOrder.binary(keys);
        return TypeChecks.anyFloat(ColumnTypes.of(rows), binary.columns())
                ? new SortOrder(keys, keysInPrefix(rows, keys, settings))
                : binary;
    }

    /**
     * How many keys have their first byte, and so their sign, in the binary prefix that Flink
     * compares.
     */
    private static int keysInPrefix(RelNode rows, List<SortKey> keys, PlanSettings settings) {
        SortSpec.SortSpecBuilder spec = SortSpec.builder();
        keys.forEach(key -> spec.addField(key.column(), key.ascending(), !key.nullsFirst()));
        SortCodeGenerator flink =
                new SortCodeGenerator(
                        settings.config(),
                        settings.classLoader(),
                        ColumnTypes.rowType(rows),
                        spec.build());
        long bytesLeft = (Integer) flink.getKeyFullyDeterminesAndBytes()._2();
        int count = 0;
        while (count < flink.normalizedKeyNum() && bytesLeft > NULL_FLAG_BYTES) {
            bytesLeft -= (Integer) flink.normalizedKeyLengths().apply(count++);
        }
        return count;
    }

    public static RowRange range(Sort node, boolean global) {
        return new RowRange(
                SortUtil.getLimitStart(node.offset),
                SortUtil.getLimitEnd(node.offset, node.fetch),
                global);
    }
}
