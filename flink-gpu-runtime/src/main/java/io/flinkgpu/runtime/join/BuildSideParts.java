package io.flinkgpu.runtime.join;

import io.flinkgpu.runtime.batch.Scope;
import io.flinkgpu.runtime.memory.TaskMemory;
import io.flinkgpu.runtime.step.BatchQueue;
import io.flinkgpu.runtime.step.HashBuckets;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Divides a build side that is too large for memory, and holds the parts. They are hash buckets of
 * its keys where that helps, and otherwise chunks of its rows.
 */
final class BuildSideParts implements AutoCloseable {
    /** A bucket that keeps more of the rows than this has a hot key, and no hash will divide it. */
    private static final double HOT_FRACTION = 0.75;

    /** Buckets differ in size, so the average one aims at this much of what it may take. */
    private static final double BUCKET_FILL = 0.7;

    private final JoinPlan plan;
    private final boolean byKey;
    private final int level;
    private final Deque<BuildSide> parts = new ArrayDeque<>();

    private BuildSideParts(JoinPlan plan, boolean byKey, int level) {
        this.plan = plan;
        this.byKey = byKey;
        this.level = level;
    }

    /**
     * Empties the queue, which has at least two rows, into parts of about the given cost or less.
     */
    static BuildSideParts of(
            JoinPlan plan,
            BatchQueue rows,
            BuildPartInfo buildPartition,
            long partBytes,
            TaskMemory memory) {
        double wanted = Math.max(2, (double) BuildSide.memoryCost(rows) / partBytes);
        return plan.hasKeys() && !buildPartition.hot()
                ? intoBuckets(plan, rows, buildPartition, wanted, memory)
                : intoChunks(plan, rows, buildPartition, wanted, memory);
    }

    private static BuildSideParts intoBuckets(
            JoinPlan plan,
            BatchQueue rows,
            BuildPartInfo buildPartition,
            double wanted,
            TaskMemory memory) {
        long rowCount = rows.rowCount();
        JoinPlan partPlan = plan.buildsOnlyKeys() ? plan.overBuildKeys() : plan;
        AtomicBoolean nullKey = new AtomicBoolean(buildPartition.nullKey());
        int count = HashBuckets.countFor(wanted / BUCKET_FILL, memory);
        try (HashBuckets buckets =
                new HashBuckets(partPlan.buildKeys(), buildPartition.level(), count)) {
            buckets.distribute(
                    rows,
                    memory,
                    batch -> {
                        if (BuildSide.hasNullKeyForNotIn(plan, batch, memory.engine())) {
                            nullKey.set(true);
                        }
                        return plan.buildsOnlyKeys()
                                ? memory.engine().groupAndReduce(batch, plan.buildKeys(), List.of())
                                : batch.retain();
                    });
            BuildSideParts division = new BuildSideParts(partPlan, true, buildPartition.level());
            for (int i = 0; i < count; i++) {
                BatchQueue bucket = buckets.take(i);
                boolean hot = bucket.rowCount() > HOT_FRACTION * rowCount;
                division.parts.add(
                        new BuildSide(
                                partPlan,
                                bucket,
                                new BuildPartInfo(
                                        buildPartition.level() + 1,
                                        hot,
                                        nullKey.get(),
                                        buildPartition.masked()),
                                memory));
            }
            return division;
        }
    }

    private static BuildSideParts intoChunks(
            JoinPlan plan,
            BatchQueue rows,
            BuildPartInfo buildPartition,
            double wanted,
            TaskMemory memory) {
        long chunkRows = Math.max(1, (long) (rows.rowCount() / wanted));
        // The probe rows that meet these chunks have masks.
        BuildPartInfo ofChunks =
                new BuildPartInfo(buildPartition.level() + 1, true, buildPartition.nullKey(), true);
        try (Scope scope = new Scope();
                BatchQueue chunk = new BatchQueue()) {
            BuildSideParts division =
                    scope.own(new BuildSideParts(plan, false, buildPartition.level()));
            while (!rows.isEmpty()) {
                while (rows.first().rowCount() > chunkRows) {
                    rows.halveFirst(memory);
                }
                chunk.add(rows.removeFirst());
                if (rows.isEmpty() || chunk.rowCount() + rows.first().rowCount() > chunkRows) {
                    division.parts.add(
                            new BuildSide(plan, chunk.moveTo(new BatchQueue()), ofChunks, memory));
                }
            }
            scope.transfer();
            return division;
        }
    }

    /** The join of the probe rows with a part. */
    JoinPlan plan() {
        return plan;
    }

    boolean byKey() {
        return byKey;
    }

    /** The level of the {@link HashBuckets}. */
    int level() {
        return level;
    }

    int remaining() {
        return parts.size();
    }

    /** Hands the reference to the next part to the caller. */
    BuildSide takePart() {
        return parts.remove();
    }

    /** New references to the remaining parts, which the caller closes. */
    BuildSideParts retain() {
        BuildSideParts copy = new BuildSideParts(plan, byKey, level);
        parts.forEach(part -> copy.parts.add(part.retain()));
        return copy;
    }

    @Override
    public void close() {
        while (!parts.isEmpty()) {
            parts.remove().close();
        }
    }
}
