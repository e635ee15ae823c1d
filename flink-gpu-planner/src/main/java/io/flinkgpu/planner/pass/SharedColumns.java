package io.flinkgpu.planner.pass;

import static java.util.Objects.requireNonNull;

import io.flinkgpu.planner.plan.Plan;
import io.flinkgpu.planner.plan.PlanNode;
import io.flinkgpu.planner.plan.PlanOptions;
import io.flinkgpu.planner.plan.ScanNode;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.Map;

/**
 * Tells each scan which of its columns other scans of the job read too. Whichever of them comes
 * first then leaves those columns in the column cache, even if that keeps nothing for later jobs.
 */
final class SharedColumns implements Pass {
    @Override
    public Plan apply(Plan plan, PlanOptions options) {
        Map<ScanNode, Map<Integer, Object>> columns = new IdentityHashMap<>();
        Map<Object, Integer> scans = new HashMap<>();
        for (PlanNode node : plan.graph().nodes()) {
            if (node instanceof ScanNode scan) {
                columns.computeIfAbsent(scan, SharedColumns::decoded)
                        .values()
                        .forEach(column -> scans.merge(column, 1, Integer::sum));
            }
        }
        scans.values().removeIf(count -> count == 1);
        return plan.transformUp(
                node ->
                        node instanceof ScanNode scan
                                ? mark(scan, requireNonNull(columns.get(scan)), scans)
                                : node);
    }

    private static ScanNode mark(
            ScanNode scan, Map<Integer, Object> columns, Map<Object, Integer> scans) {
        Map<Integer, Integer> shared = new HashMap<>();
        columns.forEach(
                (number, column) -> {
                    Integer count = scans.get(column);
                    if (count != null) {
                        shared.put(number, count);
                    }
                });
        return shared.isEmpty() ? scan : scan.withSharedColumns(Map.copyOf(shared));
    }

    /** What the scan decodes, by the numbers of the source's columns. */
    private static Map<Integer, Object> decoded(ScanNode scan) {
        Map<Integer, Object> decoded = new HashMap<>();
        for (int column : scan.columns()) {
            scan.source().decodedAs(column, scan.usage()).ifPresent(as -> decoded.put(column, as));
        }
        return decoded;
    }
}
