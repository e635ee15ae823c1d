package io.flinkgpu.planner.stage;

import io.flinkgpu.planner.node.StagePart;
import io.flinkgpu.runtime.join.BuildKeyValues;
import io.flinkgpu.runtime.join.JoinPlan;
import java.util.HashMap;
import java.util.Map;

/** Finds the keys of a join by which the scan of its stage can skip blocks of files. */
final class ScannedKeys {
    private ScannedKeys() {}

    /** The scan's columns, by the number of the key that is a copy of them. */
    static Map<Integer, Integer> of(JoinPlan join, GpuExecNode probe) {
        if (join.kind().keepsUnmatchedProbeRows()) {
            return Map.of();
        }
        Map<Integer, Integer> columns = new HashMap<>();
        for (int key = 0; key < join.probeKeys().length; key++) {
            int column = scannedColumn(probe, join.probeKeys()[key]);
            if (column >= 0
                    && BuildKeyValues.supports(join.buildTypes().get(join.buildKeys()[key]))) {
                columns.put(key, column);
            }
        }
        return Map.copyOf(columns);
    }

    private static int scannedColumn(GpuExecNode node, int column) {
        if (node.stagePart() instanceof StagePart.Steps steps) {
            return scannedColumn(node.input(0), steps.copies().source(column));
        }
        if (node.stagePart() instanceof StagePart.Join join) {
            return scannedColumn(node.input(join.probeInput()), join.copies().source(column));
        }
        return node.stagePart() instanceof StagePart.Scan ? column : -1;
    }
}
