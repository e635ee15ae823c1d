package io.flinkgpu.planner.stage;

import io.flinkgpu.planner.plan.JoinNode;
import io.flinkgpu.planner.plan.ScanNode;
import io.flinkgpu.planner.plan.Stage;
import io.flinkgpu.planner.plan.spec.ColumnNumbers;
import io.flinkgpu.runtime.join.BuildKeyValues;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.table.types.logical.LogicalType;

/** Finds the keys of a join by which the scan of its stage can skip blocks of files. */
final class ScanKeys {
    private ScanKeys() {}

    /** The scan's columns, by the number of the key that is a copy of them. */
    static Map<Integer, Integer> of(JoinNode join) {
        Stage stage = Stage.endingWith(join.probe());
        if (join.kind().keepsUnmatchedProbeRows() || !(stage.start() instanceof ScanNode)) {
            return Map.of();
        }
        int[] probeKeys = join.condition().keys(join.strategy().probe());
        List<LogicalType> types =
                ColumnNumbers.pick(
                        join.build().types(), join.condition().keys(join.strategy().build()));
        Map<Integer, Integer> columns = new HashMap<>();
        for (int key = 0; key < probeKeys.length; key++) {
            int column = stage.startColumn(probeKeys[key]);
            if (column >= 0 && BuildKeyValues.supports(types.get(key))) {
                columns.put(key, column);
            }
        }
        return Map.copyOf(columns);
    }
}
