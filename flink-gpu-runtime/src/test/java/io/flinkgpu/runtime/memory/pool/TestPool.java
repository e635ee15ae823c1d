package io.flinkgpu.runtime.memory.pool;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinkgpu.GpuOptions;
import io.flinkgpu.runtime.batch.Scope;
import io.flinkgpu.runtime.batch.buffer.HostMemoryAccount;
import io.flinkgpu.runtime.engine.Engine;
import io.flinkgpu.runtime.engine.host.HostEngine;
import io.flinkgpu.runtime.memory.JobSettings;
import io.flinkgpu.runtime.memory.SpillableBatch;
import io.flinkgpu.runtime.memory.TaskMemory;
import io.flinkgpu.runtime.memory.spill.SpillDisk;
import io.flinkgpu.runtime.testing.TestBatches;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.api.common.JobID;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.MemorySize;
import org.apache.flink.table.types.logical.BigIntType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.VarCharType;

/** A pool with chosen budgets. Closing it asserts that nothing leaked. */
final class TestPool implements AutoCloseable {
    static final long MB = 1 << 20;
    static final List<LogicalType> TYPES = List.of(new BigIntType(), VarCharType.STRING_TYPE);

    /** A batch has about 18 KB. */
    private static final int ROWS = 1000;

    final MemoryPool pool;
    final HostMemory host;
    final SpillDisk disk;
    private final Scope tasks = new Scope();

    TestPool(Path directory, long engineBytes, long hostCap, int permits) {
        this(directory, account -> new HostEngine(engineBytes), hostCap, permits);
    }

    TestPool(
            Path directory, Function<HostMemoryAccount, Engine> engine, long hostCap, int permits) {
        this(directory, engine, hostCap, permits, 0);
    }

    TestPool(
            Path directory,
            Function<HostMemoryAccount, Engine> engine,
            long hostCap,
            int permits,
            long cacheBytes) {
        host = new HostMemory(hostCap, hostCap / 4);
        disk = new SpillDisk(List.of(directory));
        pool = new MemoryPool(engine.apply(host.account()), host, permits, 1, cacheBytes);
    }

    static List<List<Object>> rows(int seed) {
        return IntStream.range(0, ROWS)
                .mapToObj(
                        i ->
                                Arrays.<Object>asList(
                                        (long) seed * ROWS + i, i % 7 == 0 ? null : "row " + i))
                .toList();
    }

    static SpillableBatch hold(TaskMemory task, int seed) {
        return task.hold(task.retry(() -> TestBatches.of(task.engine(), TYPES, rows(seed))));
    }

    static List<List<Object>> read(TaskMemory task, SpillableBatch handle) {
        return task.retry(
                () -> {
                    try (SpillableBatch.Lease lease = handle.lease(task)) {
                        return TestBatches.rows(task.engine(), lease.batch());
                    }
                });
    }

    /** A task of a new job, which this pool closes. */
    TaskMemory task(Map<String, String> options) {
        return task(new JobID(), options);
    }

    TaskMemory task(JobID job, Map<String, String> options) {
        // A limit that users are refused makes every batch spill.
        Configuration config = Configuration.fromMap(options);
        long limit =
                config.getOptional(GpuOptions.DEVICE_LIMIT)
                        .map(MemorySize::getBytes)
                        .orElse(Long.MAX_VALUE);
        config.removeConfig(GpuOptions.DEVICE_LIMIT);
        JobSettings rest = JobSettings.of(config);
        return tasks.own(
                pool.openTask(
                        job,
                        new JobSettings(rest.engine(), rest.batchBytes(), limit, rest.hostLimit()),
                        disk));
    }

    @Override
    public void close() {
        tasks.close();
        assertThat(Stream.of(pool.leaks(), host.leaks(), disk.leaks()).flatMap(List::stream))
                .isEmpty();
        assertThat(host.usedBytes()).isZero();
    }
}
