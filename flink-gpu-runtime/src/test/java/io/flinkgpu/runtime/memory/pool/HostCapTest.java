package io.flinkgpu.runtime.memory.pool;

import static io.flinkgpu.runtime.memory.pool.TestPool.MB;
import static io.flinkgpu.runtime.memory.pool.TestPool.hold;
import static io.flinkgpu.runtime.memory.pool.TestPool.read;
import static io.flinkgpu.runtime.memory.pool.TestPool.rows;
import static org.assertj.core.api.Assertions.assertThat;

import io.flinkgpu.runtime.batch.Scope;
import io.flinkgpu.runtime.memory.SpillableBatch;
import io.flinkgpu.runtime.memory.TaskMemory;
import io.flinkgpu.runtime.testing.SimulatedDevice;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.apache.arrow.memory.ArrowBuf;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Spilled batches and what is in transit stay within the host cap together. */
@Timeout(50)
class HostCapTest {
    private static final long CAP = MB;
    private static final long PAGEABLE = CAP / 4 * 3;
    private static final int TASKS = 4;
    private static final Map<String, String> SPILL_ALL =
            Map.of("table.gpu.memory.device-limit", "1");

    private final Scope scope = new Scope();
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private Path directory;
    private TestPool memory;

    @BeforeEach
    void startADevice(@TempDir Path folder) {
        directory = folder.resolve("spill");
        memory =
                scope.own(
                        new TestPool(
                                directory,
                                account -> SimulatedDevice.of(64 * MB, Set.of(), account),
                                CAP,
                                TASKS));
    }

    @AfterEach
    void checkForLeaks() {
        threads.shutdownNow();
        scope.close();
    }

    @Test
    void spilledBatchesGoToDiskOnlyWhenTheirRoomIsNeeded() {
        TaskMemory task = memory.task(SPILL_ALL);
        List<SpillableBatch> held = spill(task, 35);
        assertThat(memory.pool.totals().diskBytes()).isZero();
        assertThat(allocatedBytes()).isGreaterThan(PAGEABLE * 3 / 4);

        try (ArrowBuf columns = task.retry(() -> allocate(PAGEABLE / 2))) {
            assertThat(allocatedBytes()).isBetween(PAGEABLE * 9 / 10, PAGEABLE);
        }
        assertReadable(task, held);
    }

    @Test
    void workThatDoesNotFitBesideAnotherTasksRunsAfterIt() throws Exception {
        TaskMemory first = memory.task(Map.of());
        TaskMemory second = memory.task(Map.of());
        scope.own(hold(second, 0));
        CompletableFuture<Void> tried = new CompletableFuture<>();
        Callable<Long> work =
                () ->
                        second.retry(
                                () -> {
                                    try (ArrowBuf columns = allocate(PAGEABLE * 3 / 5)) {
                                        return allocatedBytes();
                                    } finally {
                                        tried.complete(null);
                                    }
                                });

        Future<Long> seen =
                first.retry(
                        () -> {
                            try (ArrowBuf columns = allocate(PAGEABLE * 3 / 5)) {
                                Future<Long> other = threads.submit(work);
                                tried.join();
                                return other;
                            }
                        });

        assertThat(seen.get()).isLessThanOrEqualTo(PAGEABLE);
        assertThat(memory.pool.totals().spilledBytes()).isZero();
    }

    @Test
    void workThatIsLargerThanTheCapStillRuns() {
        TaskMemory task = memory.task(SPILL_ALL);
        List<SpillableBatch> held = spill(task, 10);
        try (ArrowBuf columns = task.retry(() -> allocate(2 * CAP))) {
            assertThat(allocatedBytes()).isEqualTo(columns.capacity());
            assertReadable(task, held);
        }
    }

    @Test
    void aFaultyDiskLosesNoBatchThatIsInMemory() throws IOException {
        Files.createFile(directory);
        TaskMemory task = memory.task(SPILL_ALL);
        List<SpillableBatch> held = spill(task, 30);
        task.retry(() -> allocate(PAGEABLE / 2)).close();
        assertReadable(task, held);
    }

    @Test
    void tasksThatSpillReadAndWorkAtOnceStayWithinIt() throws Exception {
        List<Callable<Long>> tasks = new ArrayList<>();
        for (int i = 0; i < TASKS; i++) {
            TaskMemory task = memory.task(SPILL_ALL);
            tasks.add(() -> peakOfMixedWork(task));
        }
        for (Future<Long> peak : threads.invokeAll(tasks)) {
            assertThat(peak.get()).isLessThanOrEqualTo(PAGEABLE);
        }
        assertThat(memory.pool.totals().diskBytes()).isPositive();
    }

    private long peakOfMixedWork(TaskMemory task) {
        long peak = 0;
        try (Scope own = new Scope()) {
            List<SpillableBatch> held = new ArrayList<>();
            for (int i = 0; i < 60; i++) {
                held.add(own.own(hold(task, i)));
                assertThat(read(task, held.get(i / 2))).isEqualTo(rows(i / 2));
                long seen =
                        task.retry(
                                () -> {
                                    try (ArrowBuf columns = allocate(PAGEABLE / 3)) {
                                        return allocatedBytes();
                                    }
                                });
                peak = Math.max(peak, seen);
            }
        }
        return peak;
    }

    private List<SpillableBatch> spill(TaskMemory task, int count) {
        return IntStream.range(0, count).mapToObj(i -> scope.own(hold(task, i))).toList();
    }

    private static void assertReadable(TaskMemory task, List<SpillableBatch> held) {
        for (int i = 0; i < held.size(); i++) {
            assertThat(read(task, held.get(i))).isEqualTo(rows(i));
        }
    }

    private ArrowBuf allocate(long bytes) {
        return memory.pool.engine().hostAllocator().buffer(bytes);
    }

    /** As Arrow has counted it, which does not depend on the account under test. */
    private long allocatedBytes() {
        return memory.pool.engine().hostAllocator().getAllocatedMemory()
                + memory.host.allocator().getAllocatedMemory();
    }
}
