package io.flinkgpu.runtime.memory.pool;

import static io.flinkgpu.runtime.memory.pool.TestPool.MB;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.fail;

import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.batch.Column;
import io.flinkgpu.runtime.batch.Scope;
import io.flinkgpu.runtime.engine.Engine;
import io.flinkgpu.runtime.engine.host.HostEngine;
import io.flinkgpu.runtime.expression.Expression.Literal;
import io.flinkgpu.runtime.memory.ColumnCache;
import io.flinkgpu.runtime.memory.ColumnCache.Part;
import io.flinkgpu.runtime.memory.MemoryTotals;
import io.flinkgpu.runtime.memory.Reservation;
import io.flinkgpu.runtime.memory.TaskMemory;
import io.flinkgpu.runtime.testing.TestBatches;
import io.flinkgpu.runtime.testing.TestContext;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.stream.IntStream;
import org.apache.flink.api.common.JobID;
import org.apache.flink.table.types.logical.BigIntType;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.LogicalType;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

class CacheStoreTest {
    /** A part has this fraction of the engine's capacity. */
    private static final int PARTS = 64;

    /** Keeps values from being narrowed. */
    private static final long WIDE = 1L << 40;

    @TempDir Path directory;

    @Test
    void aScanThatIsLargerThanTheCacheKeepsItsStart() {
        try (TestPool memory = pool(new HostEngine(64 * MB), 10 * MB)) {
            for (int job = 0; job < 2; job++) {
                TaskMemory task = memory.task(Map.of());
                IntStream.range(0, 30).forEach(key -> scan(task, key));
            }

            assertThat(memory.pool.cache().hits()).isEqualTo(10);
            assertThat(memory.pool.cache().bytes()).isEqualTo(10 * MB);
        }
    }

    @Test
    void aLaterJobReplacesWhatWasUsedLongestAgo() {
        try (TestPool memory = pool(new HostEngine(64 * MB), 3 * MB)) {
            TaskMemory first = memory.task(Map.of());
            IntStream.of(0, 1, 2, 0).forEach(key -> scan(first, key));
            TaskMemory second = memory.task(Map.of());
            scan(second, 3);

            assertThat(
                            IntStream.range(0, 4)
                                    .filter(
                                            key ->
                                                    second.columnCache()
                                                            .contains(part(second, key, 1))))
                    .containsExactly(0, 2, 3);
        }
    }

    @Test
    void keepsWhatExceedsTheLimitOnlyForTheOtherScansOfItsJob() {
        try (TestPool memory = pool(new HostEngine(64 * MB), 2 * MB)) {
            CacheStore cache = memory.pool.cache();
            JobID job = new JobID();
            TaskMemory task = memory.task(job, Map.of());
            IntStream.range(0, 5).forEach(key -> scan(task, key, 3));
            TaskMemory other = memory.task(Map.of());
            assertThat(
                            IntStream.range(0, 5)
                                    .filter(
                                            key ->
                                                    other.columnCache()
                                                            .contains(part(other, key, 3))))
                    .containsExactly(0, 1);

            IntStream.range(0, 5).forEach(key -> scan(task, key, 3));
            assertThat(cache.bytes()).isEqualTo(5 * MB);
            IntStream.range(0, 4).forEach(key -> scan(task, key, 3));
            assertThat(cache.hits()).isEqualTo(9);
            assertThat(cache.bytes()).as("after the last scans").isEqualTo(3 * MB);

            cache.release(new JobID());
            assertThat(cache.bytes()).isEqualTo(3 * MB);
            cache.release(job);
            assertThat(cache.bytes()).isEqualTo(2 * MB);
        }
    }

    @Test
    @Timeout(60)
    void aTaskWaitsForAPartThatAnotherIsDecodingUntilItIsCancelled() throws Exception {
        try (TestPool memory = pool(new HostEngine(64 * MB), 0)) {
            JobID job = new JobID();
            TaskMemory task = memory.task(job, Map.of());
            List<Part> parts = List.of(part(task, 0, 2));
            Runnable mustNotWait = () -> fail("The task waits");
            ColumnCache cache = task.columnCache();
            Reservation first = cache.claim(parts, mustNotWait);

            cache.claim(List.of(part(task, 1, 2)), mustNotWait).close();
            memory.task(Map.of()).columnCache().claim(parts, mustNotWait).close();
            assertThatThrownBy(() -> cache.claim(parts, Thread.currentThread()::interrupt))
                    .hasCauseInstanceOf(InterruptedException.class);
            assertThat(Thread.interrupted()).isTrue();

            CountDownLatch waiting = new CountDownLatch(1);
            CompletableFuture<Reservation> second =
                    CompletableFuture.supplyAsync(() -> cache.claim(parts, waiting::countDown));
            waiting.await();
            assertThat(second).isNotDone();
            first.close();
            second.get().close();
        }
    }

    @Test
    void keepsIntegersNarrowOnTheHost() {
        keepsIntegersNarrow(new HostEngine(64 * MB));
    }

    @Test
    @Tag("gpu")
    void keepsIntegersNarrowOnCudf() {
        keepsIntegersNarrow(TestContext.cudfEngine());
    }

    private void keepsIntegersNarrow(Engine engine) {
        int rows = 1024;
        LogicalType type = new DecimalType(18, 2);
        List<Long> values = List.of(-5L, 1000L, 100_000L, WIDE, 7L);
        try (TestPool memory = pool(engine, Long.MAX_VALUE)) {
            ColumnCache cache = memory.task(Map.of()).columnCache();
            List<Part> parts = values.stream().map(value -> new Part(value, rows, 1)).toList();
            for (Part part : parts) {
                try (Column column =
                        engine.constant(
                                new Literal(BigInteger.valueOf((long) part.key()), type), rows)) {
                    cache.offer(List.of(part), column);
                }
            }
            // A GPU may keep a bit a row for NULLs.
            assertThat(memory.pool.cache().bytes())
                    .isBetween((1L + 2 + 4 + 8 + 1) * rows, 17L * rows);

            for (int from = 0; from < parts.size(); from++) {
                for (int to = from + 1; to <= parts.size(); to++) {
                    try (Batch read = Batch.of(cache.read(parts.subList(from, to)))) {
                        assertThat(read.types()).containsExactly(type);
                        assertThat(TestBatches.rows(engine, read))
                                .map(row -> ((BigDecimal) row.get(0)).unscaledValue().longValue())
                                .isEqualTo(
                                        values.subList(from, to).stream()
                                                .flatMap(
                                                        value ->
                                                                Collections.nCopies(rows, value)
                                                                        .stream())
                                                .toList());
                    }
                }
            }
        }
    }

    @Test
    void givesWayToWorkOnTheHost() {
        givesWayToWork(new HostEngine(64 * MB), Long.MAX_VALUE, 1);
        givesWayToWork(new HostEngine(64 * MB), 0, 2);
    }

    @Test
    @Tag("gpu")
    void givesWayToWorkOnCudf() {
        givesWayToWork(TestContext.cudfEngine(), Long.MAX_VALUE, 1);
        givesWayToWork(TestContext.cudfEngine(), 0, 2);
    }

    private void givesWayToWork(Engine engine, long cacheBytes, int scans) {
        try (TestPool memory = pool(engine, cacheBytes);
                Scope held = new Scope()) {
            TaskMemory task = memory.task(Map.of());
            IntStream.range(0, PARTS).forEach(key -> scan(task, key, scans));
            assertThat(memory.pool.cache().bytes())
                    .isBetween(engine.capacityBytes() / 2, engine.capacityBytes() * 3 / 4);

            for (int i = 0; i < PARTS * 7 / 8; i++) {
                held.own(task.hold(Batch.of(task.retry(() -> decode(task, 0)))));
            }

            assertThat(memory.pool.totals()).isEqualTo(MemoryTotals.ZERO);
        }
    }

    @Test
    void jobsThatDropEachOthersEntriesGetRightValuesOnTheHost() {
        jobsDropEachOthersEntries(new HostEngine(64 * MB));
    }

    @Test
    @Tag("gpu")
    void jobsThatDropEachOthersEntriesGetRightValuesOnCudf() {
        jobsDropEachOthersEntries(TestContext.cudfEngine());
    }

    private void jobsDropEachOthersEntries(Engine engine) {
        try (TestPool memory = pool(engine, engine.capacityBytes() / 10)) {
            List<TaskMemory> jobs =
                    IntStream.range(0, 40).mapToObj(job -> memory.task(Map.of())).toList();
            IntStream.range(0, jobs.size())
                    .parallel()
                    .forEach(
                            job ->
                                    new Random(job)
                                            .ints(8, 0, 12)
                                            .forEach(key -> scan(jobs.get(job), key)));

            assertThat(memory.pool.cache().hits()).isPositive();
            assertThat(memory.pool.cache().misses()).isGreaterThan(12);
        }
    }

    private TestPool pool(Engine engine, long cacheBytes) {
        return new TestPool(directory, account -> engine, 256 * MB, Integer.MAX_VALUE, cacheBytes);
    }

    private static void scan(TaskMemory task, int key) {
        scan(task, key, 1);
    }

    /** Gets a part, whose values all tell its key, as a scan does. It checks both ends. */
    private static void scan(TaskMemory task, int key, int scans) {
        try (Batch batch = Batch.of(task.retry(() -> readOrDecode(task, key, scans)))) {
            for (int row : List.of(0, batch.rowCount() - 1)) {
                try (Batch one = task.engine().slice(batch, row, row + 1)) {
                    assertThat(TestBatches.rows(task.engine(), one))
                            .containsExactly(List.of(WIDE + key));
                }
            }
        }
    }

    private static Column readOrDecode(TaskMemory task, int key, int scans) {
        List<Part> parts = List.of(part(task, key, scans));
        Column column = task.columnCache().read(parts);
        if (column == null) {
            column = decode(task, key);
            task.columnCache().offer(parts, column);
        }
        return column;
    }

    private static Column decode(TaskMemory task, long key) {
        return task.engine().constant(new Literal(WIDE + key, new BigIntType()), rows(task));
    }

    private static Part part(TaskMemory task, int key, int scans) {
        return new Part(key, rows(task), scans);
    }

    private static int rows(TaskMemory task) {
        return (int) (task.engine().capacityBytes() / PARTS / Long.BYTES);
    }
}
