package io.flinkgpu.planner.stage;

import io.flinkgpu.planner.node.Work;
import io.flinkgpu.runtime.join.JoinPlan;
import io.flinkgpu.runtime.join.KeyValues;
import java.util.HashMap;
import java.util.Map;

/** Finds the keys of a join by which the scan of its stage can skip blocks of files. */
final class ScannedKeys {
    private ScannedKeys() {}

    /** The scan's columns, by the number of the key that is a copy of them. */
    static Map<Integer, Integer> of(JoinPlan join, GpuExecNode probe) {
        if (join.nullsEqual() || join.kind().keepsUnmatchedProbeRows()) {
            return Map.of();
        }
        Map<Integer, Integer> columns = new HashMap<>();
        for (int key = 0; key < join.probeKeys().length; key++) {
            int column = scannedColumn(probe, join.probeKeys()[key]);
            if (column >= 0 && KeyValues.supports(join.buildTypes().get(join.buildKeys()[key]))) {
                columns.put(key, column);
            }
        }
        return Map.copyOf(columns);
    }

    private static int scannedColumn(GpuExecNode node, int column) {
        if (node.work() instanceof Work.Steps steps) {
            return scannedColumn(node.input(0), steps.copies().source(column));
        }
        if (node.work() instanceof Work.Join join) {
            return scannedColumn(node.input(join.probeInput()), join.copies().source(column));
        }
        return node.work() instanceof Work.Scan ? column : -1;
    }
}
