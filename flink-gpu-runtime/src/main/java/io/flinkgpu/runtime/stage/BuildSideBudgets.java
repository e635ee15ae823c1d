package io.flinkgpu.runtime.stage;

import io.flinkgpu.runtime.memory.MemoryShare;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/** Divides a task's share of memory among the build sides of its stage. */
final class BuildSideBudgets {
    /** The bytes that a build side needs, and whether all tasks use one copy of it. */
    record Demand(long bytes, boolean shared) {
        private long ceiling(MemoryShare share) {
            return shared ? share.sharedBytes() : share.residentBytes();
        }

        private double fraction(MemoryShare share) {
            return (double) bytes / ceiling(share);
        }
    }

    private BuildSideBudgets() {}

    /** The bytes that each may keep in the engine. Serving the smallest first keeps most whole. */
    static long[] divide(MemoryShare share, List<Demand> demands) {
        List<Integer> smallestFirst =
                IntStream.range(0, demands.size())
                        .boxed()
                        .sorted(Comparator.comparingDouble(i -> demands.get(i).fraction(share)))
                        .toList();
        long[] allowances = new long[demands.size()];
        double left = 1;
        for (int i : smallestFirst) {
            Demand demand = demands.get(i);
            allowances[i] = Math.max(share.batchBytes(), (long) (left * demand.ceiling(share)));
            if (demand.bytes() <= allowances[i]) {
                left -= demand.fraction(share);
            }
        }
        return allowances;
    }
}
