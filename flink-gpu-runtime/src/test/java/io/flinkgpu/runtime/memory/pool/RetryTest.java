package io.flinkgpu.runtime.memory.pool;

import static io.flinkgpu.runtime.memory.pool.TestPool.MB;
import static io.flinkgpu.runtime.memory.pool.TestPool.TYPES;
import static io.flinkgpu.runtime.memory.pool.TestPool.hold;
import static io.flinkgpu.runtime.memory.pool.TestPool.read;
import static io.flinkgpu.runtime.memory.pool.TestPool.rows;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.batch.Scope;
import io.flinkgpu.runtime.memory.BatchTooLargeException;
import io.flinkgpu.runtime.memory.Reservation;
import io.flinkgpu.runtime.memory.SpillableBatch;
import io.flinkgpu.runtime.memory.TaskMemory;
import io.flinkgpu.runtime.testing.TestBatches;
import io.flinkgpu.runtime.testing.TestContext;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.arrow.memory.ArrowBuf;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(50)
class RetryTest {
    @TempDir private Path directory;

    @Test
    void evictsWhatCanBeMadeAgain() {
        try (TestPool memory = new TestPool(directory, MB, MB, 1)) {
            TaskMemory task = memory.task(Map.of());
            ArrowBuf table = task.engine().hostAllocator().buffer(MB);
            try (Reservation registration =
                    task.register(
                            () -> {
                                table.close();
                                return MB;
                            })) {
                assertThat(task.retry(() -> allocate(task, MB))).isEqualTo(MB);
            }
        }
    }

    @Test
    void givesUpEvenIfTheWorkKeepsBringingABatchBack() {
        try (TestPool memory = new TestPool(directory, MB, MB, 1)) {
            TaskMemory task = memory.task(Map.of());
            try (SpillableBatch input = hold(task, 1)) {
                Supplier<Long> work = () -> read(task, input).size() + allocate(task, 2 * MB);
                assertThatThrownBy(() -> task.retry(work))
                        .isInstanceOf(BatchTooLargeException.class)
                        .hasMessageContainingAll(
                                "taskmanager.gpu.memory.size", "table.gpu.batch-size");
                assertThat(read(task, input)).isEqualTo(rows(1));
            }
        }
    }

    @Test
    void otherFailuresAreNotRetried() {
        try (TestPool memory = new TestPool(directory, MB, MB, 1)) {
            assertThatThrownBy(() -> memory.task(Map.of()).retry(() -> Integer.parseInt("x")))
                    .isInstanceOf(NumberFormatException.class);
            assertThat(memory.pool.totals().retries()).isZero();
        }
    }

    @ParameterizedTest
    @CsvSource({"1, false", "1, true", "2, false", "2, true"})
    void waitsForThePermitOrForOtherWorkUnlessCancelled(int permits, boolean cancel)
            throws Exception {
        try (TestPool memory = new TestPool(directory, MB, MB, permits)) {
            TaskMemory first = memory.task(Map.of());
            TaskMemory second = memory.task(Map.of());
            FutureTask<Long> result =
                    new FutureTask<>(() -> second.retry(() -> allocate(second, MB)));
            Thread waiter = new Thread(result);
            first.retry(
                    () -> {
                        try (ArrowBuf all = first.engine().hostAllocator().buffer(MB)) {
                            waiter.start();
                            awaitQueued(memory.pool);
                            if (cancel) {
                                waiter.interrupt();
                                assertThatThrownBy(result::get)
                                        .hasRootCauseInstanceOf(InterruptedException.class);
                            }
                            return all.capacity();
                        }
                    });
            first.releasePermit();
            if (!cancel) {
                assertThat(result.get()).isEqualTo(MB);
            }
            second.releasePermit();
            assertThat(memory.pool.permits().availablePermits()).isEqualTo(permits);
            assertThat(first.retry(() -> allocate(first, MB))).isEqualTo(MB);
        }
    }

    @Test
    void workThatGivesUpItsPermitHoldsNobodyBack() {
        try (TestPool memory = new TestPool(directory, MB, MB, 1)) {
            TaskMemory first = memory.task(Map.of());
            TaskMemory second = memory.task(Map.of());
            Supplier<Long> tooLarge = () -> second.retry(() -> allocate(second, 2 * MB));
            first.retry(
                    () -> {
                        first.releasePermit();
                        assertThatThrownBy(CompletableFuture.supplyAsync(tooLarge)::join)
                                .hasCauseInstanceOf(BatchTooLargeException.class);
                        second.releasePermit();
                        return first.retry(() -> allocate(first, MB));
                    });
            assertThat(memory.pool.permits().availablePermits()).isZero();
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {2, Integer.MAX_VALUE})
    void tasksThatEachNeedMostOfTheEngineAllFinish(int permits) throws Exception {
        ExecutorService threads = Executors.newCachedThreadPool();
        try (TestPool memory = new TestPool(directory, MB, MB / 4, permits);
                Scope scope = new Scope()) {
            TaskMemory producer = memory.task(Map.of());
            List<SpillableBatch> shared =
                    IntStream.range(0, 40).mapToObj(i -> scope.own(hold(producer, i))).toList();
            producer.close();
            List<Callable<Void>> tasks = new ArrayList<>();
            for (int seed = 0; seed < 6; seed++) {
                TaskMemory task = memory.task(Map.of());
                Random random = new Random(seed);
                tasks.add(() -> churn(task, shared, random));
            }
            for (Future<Void> result : threads.invokeAll(tasks)) {
                result.get();
            }
            assertThat(memory.pool.totals().diskBytes()).isPositive();
        } finally {
            threads.shutdownNow();
        }
    }

    @Test
    void seededFailuresSpillAndAreOvercome() {
        try (TestContext context = TestContext.host();
                Scope scope = new Scope()) {
            context.failAllocations(42, 0.5);
            TaskMemory task = context.memory();
            List<SpillableBatch> held =
                    IntStream.range(0, 30).mapToObj(i -> scope.own(hold(task, i))).toList();
            for (int i = 0; i < held.size(); i++) {
                assertThat(read(task, held.get(i))).isEqualTo(rows(i));
            }
            assertThat(context.totals().retries()).isPositive();
            assertThat(context.totals().spilledBytes()).isPositive();
        }
    }

    @Test
    void theTestContextReportsALeak() {
        TestContext context = TestContext.host();
        try (Batch leaked = TestBatches.of(context.engine(), TYPES, rows(1))) {
            assertThatThrownBy(context::close).hasMessageContaining("bytes in the host engine");
        }
    }

    private static Void churn(TaskMemory task, List<SpillableBatch> shared, Random random) {
        try (task) {
            for (int round = 0; round < 40; round++) {
                int index = random.nextInt(shared.size());
                try (SpillableBatch own = hold(task, round);
                        SpillableBatch other = shared.get(index).share()) {
                    task.retry(() -> read(task, other).size() + allocate(task, 600 << 10));
                    assertThat(read(task, other)).isEqualTo(rows(index));
                    assertThat(read(task, own)).isEqualTo(rows(round));
                }
                task.releasePermit();
            }
        }
        return null;
    }

    private static long allocate(TaskMemory task, long bytes) {
        try (ArrowBuf buffer = task.engine().hostAllocator().buffer(bytes)) {
            return buffer.capacity();
        }
    }

    private static void awaitQueued(MemoryPool pool) {
        while (!pool.permits().hasQueuedThreads()
                && !((ReentrantReadWriteLock) pool.gate()).hasQueuedThreads()) {
            LockSupport.parkNanos(1_000_000);
        }
    }
}
