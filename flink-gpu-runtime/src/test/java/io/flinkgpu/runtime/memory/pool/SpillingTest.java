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
import io.flinkgpu.runtime.batch.WireFormat;
import io.flinkgpu.runtime.memory.MemoryShare;
import io.flinkgpu.runtime.memory.Reservation;
import io.flinkgpu.runtime.memory.SpillableBatch;
import io.flinkgpu.runtime.memory.TaskMemory;
import io.flinkgpu.runtime.memory.spill.SpillDisk;
import io.flinkgpu.runtime.testing.SimulatedDevice;
import io.flinkgpu.runtime.testing.TestBatches;
import io.flinkgpu.runtime.testing.TestContext;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.api.common.JobID;
import org.apache.flink.util.FileUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Timeout(50)
class SpillingTest {
    private static final Map<String, String> DISK_ONLY =
            Map.of("table.gpu.memory.device-limit", "1", "table.gpu.memory.host-limit", "0");

    @TempDir private Path directory;

    @ParameterizedTest
    @CsvSource({"64, 64, false, false", "1, 64, true, false", "1, 1, true, true"})
    void batchesComeBackFromEveryTier(
            long engineMb, long hostMb, boolean spills, boolean usesDisk) {
        try (TestPool memory = new TestPool(directory, engineMb * MB, hostMb * MB, 1);
                Scope scope = new Scope()) {
            TaskMemory task = memory.task(Map.of());
            List<SpillableBatch> held =
                    IntStream.range(0, 150).mapToObj(i -> scope.own(hold(task, i))).toList();
            for (int i = 0; i < 2 * held.size(); i++) {
                assertThat(read(task, held.get(i % held.size()))).isEqualTo(rows(i % held.size()));
            }
            assertThat(memory.pool.totals().spilledBytes() > 0).isEqualTo(spills);
            assertThat(memory.pool.totals().diskBytes() > 0).isEqualTo(usesDisk);
        }
        assertThat(directory).isEmptyDirectory();
    }

    @ParameterizedTest
    @CsvSource({"1024, 1", "64, 2"})
    void aBatchThatIsLargeForTheHostCapMovesAColumnAtATime(long capKb, int files) {
        try (TestPool memory = new TestPool(directory, MB, capKb << 10, 1)) {
            TaskMemory task = memory.task(DISK_ONLY);
            try (SpillableBatch handle = hold(task, 5)) {
                assertThat(memory.disk.leaks())
                        .singleElement()
                        .asString()
                        .startsWith(files + " spill files");
                assertThat(read(task, handle)).isEqualTo(rows(5));
                try (Batch copy = handle.copyToHost(task.engine().hostAllocator())) {
                    assertThat(TestBatches.rows(task.engine(), copy)).isEqualTo(rows(5));
                }
            }
        }
    }

    @Test
    void workGoesToTheHostOnlyOnceNothingIsLeftToSpill() {
        try (TestContext context =
                        TestContext.of(SimulatedDevice.of(256 << 10, Set.of()), 16 << 10);
                Scope scope = new Scope()) {
            TaskMemory task = context.memory();
            SpillableBatch part = scope.own(hold(task, 0));
            while (task.engine().allocatedBytes() < 200 << 10) {
                scope.own(hold(task, 1));
            }

            int rows =
                    task.retryWithHost(
                            () -> {
                                try (SpillableBatch.Lease lease = part.lease(task);
                                        Batch joined =
                                                task.engine()
                                                        .concatenate(
                                                                Collections.nCopies(
                                                                        6, lease.batch()))) {
                                    return joined.rowCount();
                                }
                            });

            assertThat(rows).isEqualTo(6 * part.rowCount());
            assertThat(context.totals().spilledBytes()).isPositive();
            assertThat(context.totals().hostRows()).isZero();
        }
    }

    @Test
    void aBatchLivesUntilItsLastHandleOrLeaseCloses() {
        try (TestPool memory = new TestPool(directory, MB, MB, 2)) {
            TaskMemory task = memory.task(Map.of());
            SpillableBatch first = hold(task, 1);
            SpillableBatch second = first.share();
            first.close();
            first.close();
            assertThatThrownBy(() -> first.lease(task)).hasMessageContaining("closed");
            try (SpillableBatch.Lease lease = second.lease(task)) {
                second.close();
                assertThat(memory.pool.free(Long.MAX_VALUE)).isZero();
                assertThat(TestBatches.rows(task.engine(), lease.batch())).isEqualTo(rows(1));
            }
        }
    }

    @Test
    void packedBatchesStayOutOfTheEngineUntilLeased() {
        try (TestPool memory = new TestPool(directory, MB, MB, 2)) {
            for (TaskMemory task : List.of(memory.task(Map.of()), memory.task(DISK_ONLY))) {
                byte[] packed;
                try (Batch batch = TestBatches.of(task.engine(), TYPES, rows(3))) {
                    packed = WireFormat.pack(batch);
                }
                try (SpillableBatch handle = task.holdPacked(packed, TYPES)) {
                    Arrays.fill(packed, (byte) 0);
                    assertThat(task.engine().allocatedBytes()).isZero();
                    assertThat(handle.rowCount()).isEqualTo(rows(3).size());
                    assertThat(read(task, handle)).isEqualTo(rows(3));
                }
            }
        }
    }

    @Test
    void limitsBindOneJobAcrossItsTasks() {
        Map<String, String> limits =
                Map.of(
                        "table.gpu.memory.device-limit",
                        "256k",
                        "table.gpu.memory.host-limit",
                        "256k");
        try (TestPool memory = new TestPool(directory, 256 * MB, 256 * MB, 4);
                Scope scope = new Scope()) {
            TaskMemory free = memory.task(Map.of());
            IntStream.range(0, 50).forEach(i -> scope.own(hold(free, i)));
            long unlimitedBytes = free.engine().allocatedBytes();
            JobID job = new JobID();
            for (TaskMemory task : List.of(memory.task(job, limits), memory.task(job, limits))) {
                assertThat(task.targetBatchBytes()).isEqualTo(32 << 10);
                IntStream.range(0, 25).forEach(i -> scope.own(hold(task, i)));
            }
            assertThat(free.targetBatchBytes()).isEqualTo(8 * MB);
            assertThat(free.engine().allocatedBytes() - unlimitedBytes).isBetween(1L, 400L << 10);
            assertThat(memory.host.packed().used()).isBetween(1L, 256L << 10);
            assertThat(memory.pool.totals().diskBytes()).isPositive();
        }
    }

    @Test
    void jobsShareTheEngineEvenlyAndTasksTheirJobsPart() {
        try (TestPool pool = new TestPool(directory, 64 * MB, 64 * MB, 2)) {
            JobID job = new JobID();
            TaskMemory task = pool.task(job, Map.of());
            assertThat(task.share(1).jobBytes()).isEqualTo(64 * MB);
            try (TaskMemory other = pool.task(Map.of("table.gpu.memory.device-limit", "4mb"))) {
                IntStream.range(0, 3).forEach(i -> pool.task(job, Map.of()));
                assertThat(task.share(4))
                        .isEqualTo(new MemoryShare(32 * MB, 4, 2, task.targetBatchBytes()));
                assertThat(other.share(1).jobBytes()).isEqualTo(4 * MB);
            }
            assertThat(task.share(4).jobBytes()).isEqualTo(64 * MB);
        }
    }

    @Test
    void readingAheadHasItsOwnPartOfTheCap() {
        try (TestPool memory = new TestPool(directory, MB, 4 * MB, 1)) {
            TaskMemory task = memory.task(Map.of());
            Reservation whole = task.tryReserveHost(MB).orElseThrow();
            assertThat(task.tryReserveHost(1)).isEmpty();
            whole.close();
            whole.close();
            assertThat(task.tryReserveHost(MB + 1)).isEmpty();
            assertThat(memory.task(DISK_ONLY).tryReserveHost(1)).isEmpty();
        }
    }

    @ParameterizedTest
    @CsvSource({"false, checksum", "true, shorter"})
    void aDamagedSpillFileIsNoticed(boolean truncate, String problem) throws IOException {
        try (TestPool memory = new TestPool(directory, MB, MB, 2);
                SpillableBatch handle = hold(memory.task(DISK_ONLY), 1);
                Stream<Path> files = Files.walk(directory)) {
            Path file =
                    files.filter(path -> path.toString().endsWith(".batch"))
                            .findAny()
                            .orElseThrow();
            byte[] bytes = Files.readAllBytes(file);
            bytes[bytes.length / 2] ^= 1;
            Files.write(file, truncate ? Arrays.copyOf(bytes, 100) : bytes);
            assertThatThrownBy(() -> read(memory.task(Map.of()), handle))
                    .hasMessageContainingAll(file.toString(), problem);
        }
    }

    @Test
    void anUnusableDiskNamesTheDirectoryAndTheOption() throws IOException {
        Path blocked = Files.createFile(directory.resolve("not-a-directory"));
        try (TestPool memory = new TestPool(blocked, MB, MB, 1)) {
            assertThatThrownBy(() -> hold(memory.task(DISK_ONLY), 1))
                    .hasMessageContainingAll(blocked.toString(), "io.tmp.dirs", "can make folders")
                    .hasMessageNotContaining("Free space");
        }
    }

    @Test
    void aDeletedFolderCostsOnlyTheBatchesThatWereNowhereElse() throws IOException {
        Path temporary = directory.resolve("tmp");
        try (TestPool memory = new TestPool(temporary, MB, MB, 1);
                Scope scope = new Scope()) {
            TaskMemory task = memory.task(DISK_ONLY);
            SpillableBatch onlyOnDisk = scope.own(hold(task, 1));
            SpillableBatch alsoInTheEngine = scope.own(hold(task, 2));
            try (SpillableBatch.Lease lease = alsoInTheEngine.lease(task)) {
                FileUtils.deleteDirectory(temporary.toFile());
            }

            SpillableBatch later = scope.own(hold(task, 3));

            assertThat(task.engine().allocatedBytes()).isZero();
            assertThat(read(task, later)).isEqualTo(rows(3));
            assertThat(alsoInTheEngine.isLost()).isFalse();
            assertThat(read(task, alsoInTheEngine)).isEqualTo(rows(2));
            assertThat(onlyOnDisk.isLost()).isTrue();
            assertThatThrownBy(() -> read(task, onlyOnDisk))
                    .hasMessageContainingAll(temporary.toString(), "was deleted", "io.tmp.dirs");
        }
        assertThat(temporary).isEmptyDirectory();
    }

    @Test
    void onlyTheFilesOfDeadProcessesAreCleanedUp() throws IOException {
        Path dead = Files.createDirectory(directory.resolve("flink-gpu-spill-dead"));
        Files.createFile(dead.resolve("lock"));
        Files.createFile(dead.resolve("0.batch"));
        Path live = Files.createDirectory(directory.resolve("flink-gpu-spill-live"));
        try (FileChannel lock =
                FileChannel.open(
                        live.resolve("lock"),
                        StandardOpenOption.CREATE,
                        StandardOpenOption.WRITE)) {
            lock.lock();
            try (TestPool memory = new TestPool(directory, MB, MB, 2);
                    SpillableBatch own = hold(memory.task(DISK_ONLY), 1)) {
                new SpillDisk(List.of(directory));
                assertThat(read(memory.task(Map.of()), own)).isEqualTo(rows(1));
            }
        }
        assertThat(dead).doesNotExist();
        assertThat(live).exists();
    }
}
