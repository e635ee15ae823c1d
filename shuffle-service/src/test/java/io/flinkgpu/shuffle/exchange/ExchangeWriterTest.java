package io.flinkgpu.shuffle.exchange;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.memory.SpillableBatch;
import io.flinkgpu.runtime.step.Terminal;
import io.flinkgpu.runtime.testing.TestBatches;
import io.flinkgpu.runtime.testing.TestContext;
import io.flinkgpu.shuffle.block.Block;
import io.flinkgpu.shuffle.block.BlockLocation;
import io.flinkgpu.shuffle.block.BlockSerializer;
import io.flinkgpu.shuffle.remote.protocol.BlockKey;
import io.flinkgpu.shuffle.remote.protocol.PeerAddress;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.IntStream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.flink.runtime.executiongraph.ExecutionAttemptID;
import org.apache.flink.runtime.executiongraph.ExecutionGraphID;
import org.apache.flink.runtime.jobgraph.JobVertexID;
import org.apache.flink.runtime.scheduler.strategy.ExecutionVertexID;
import org.apache.flink.table.types.logical.IntType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.VarCharType;
import org.apache.flink.util.InstantiationUtil;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ExchangeWriterTest {
    private static final List<LogicalType> TYPES = List.of(new IntType(), VarCharType.STRING_TYPE);
    private static final int[] KEY = {0};
    private static final int[] NO_KEYS = {};

    private final List<Block> blocks = new ArrayList<>();

    @Test
    void gathersSmallBatchesAndSkipsEmptyPieces() {
        List<List<Object>> rows = rows(600, 3, 1);
        try (TestContext context = TestContext.host()) {
            write(context, new ExchangeWriter.Factory(KEY, 64), rows, 10);
            assertThat(blocks)
                    .hasSizeBetween(1, 3)
                    .extracting(Block::partition)
                    .doesNotHaveDuplicates();
            assertPartitioned(context, rows);
        }
    }

    @Test
    void keepsTheOrderWithoutKeysUnderFailures() {
        List<List<Object>> rows = rows(5000, 5000, 10);
        try (TestContext context = TestContext.host(1 << 20, 16 << 10)) {
            context.failAllocations(7, 0.3);
            write(context, new ExchangeWriter.Factory(NO_KEYS, 1), rows, 70);
            assertThat(blocks).hasSizeBetween(2, 20);
            assertThat(read(context)).isEqualTo(rows);
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {100, 4000})
    void dividesWhatDoesNotFitTheEngine(int batchRows) {
        List<List<Object>> rows = rows(4000, 500, 100);
        try (TestContext context = TestContext.host(800 << 10, 800 << 10)) {
            write(context, new ExchangeWriter.Factory(KEY, 4), rows, batchRows);
            assertThat(blocks).hasSizeGreaterThan(4);
            assertPartitioned(context, rows);
        }
    }

    @Test
    void cutsLargeBatchesOfUnevenRowsIntoModerateRecords() {
        List<List<Object>> rows = new ArrayList<>(rows(100, 100, 100_000));
        rows.addAll(rows(10_000, 100, 1));
        try (TestContext context = TestContext.host()) {
            write(context, new ExchangeWriter.Factory(NO_KEYS, 1), rows, rows.size());
            assertThat(blocks).allMatch(block -> ((Block.Inline) block).packed().length < 5 << 20);
            assertThat(read(context)).isEqualTo(rows);
        }
    }

    @Test
    void countsRowsWithoutColumnsPastAnInt() {
        try (TestContext context = TestContext.host();
                Terminal writer =
                        new ExchangeWriter.Factory(NO_KEYS, 1).create(context, blocks::add)) {
            IntStream.of(3, 0, 4, Integer.MAX_VALUE, Integer.MAX_VALUE)
                    .forEach(rows -> writer.write(new Batch(List.of(), rows)));
            writer.finish();
            List<Integer> counts = new ArrayList<>();
            for (Block block : blocks) {
                try (SpillableBatch batch = new ExchangeReader(List.of()).open(block, context)) {
                    counts.add(batch.rowCount());
                }
            }
            assertThat(counts).containsExactly(7, Integer.MAX_VALUE, Integer.MAX_VALUE);
        }
    }

    @Test
    void freesWhatItHoldsWhenClosedEarly() {
        try (TestContext context = TestContext.host();
                Terminal writer = new ExchangeWriter.Factory(KEY, 4).create(context, blocks::add)) {
            writer.write(TestBatches.of(context.engine(), TYPES, rows(10, 10, 1)));
            assertThat(blocks).isEmpty();
        }
    }

    @Test
    void aHandleSurvivesTheNetworkAndNeedsTheService() throws IOException {
        Block block =
                new Block.Stored(
                        5,
                        new BlockLocation(
                                UUID.randomUUID(), "worker-2", new PeerAddress("127.0.0.1", 7, 8)),
                        new ExecutionAttemptID(
                                new ExecutionGraphID(),
                                new ExecutionVertexID(new JobVertexID(), 3),
                                1),
                        new BlockKey(UUID.randomUUID(), 9),
                        100,
                        1L << 33);
        byte[] bytes = InstantiationUtil.serializeToByteArray(BlockSerializer.INSTANCE, block);
        assertThat(InstantiationUtil.deserializeFromByteArray(BlockSerializer.INSTANCE, bytes))
                .isEqualTo(block);
        try (TestContext context = TestContext.host()) {
            assertThatThrownBy(() -> new ExchangeReader(TYPES).open(block, context))
                    .hasMessageContainingAll("worker-2", "shuffle-service-factory.class");
        }
    }

    private static List<List<Object>> rows(int count, int keys, int width) {
        return IntStream.range(0, count)
                .mapToObj(i -> List.<Object>of(i % keys, i + "x".repeat(width)))
                .toList();
    }

    private void write(
            TestContext context,
            ExchangeWriter.Factory factory,
            List<List<Object>> rows,
            int batchRows) {
        try (Terminal writer = factory.create(context, blocks::add);
                BufferAllocator input = new RootAllocator()) {
            for (int from = 0; from < rows.size(); from += batchRows) {
                List<List<Object>> part =
                        rows.subList(from, Math.min(rows.size(), from + batchRows));
                try (Batch host = TestBatches.onHost(input, TYPES, part)) {
                    writer.write(context.memory().retry(() -> context.engine().upload(host)));
                }
            }
            writer.finish();
        }
    }

    /** Each key is in one partition, with all its rows. */
    private void assertPartitioned(TestContext context, List<List<Object>> expected) {
        Map<Object, Integer> partitions = new HashMap<>();
        for (Block block : blocks) {
            for (List<Object> row : read(context, block)) {
                assertThat(partitions.computeIfAbsent(row.get(0), key -> block.partition()))
                        .isEqualTo(block.partition());
            }
        }
        List<List<Object>> found = read(context);
        assertThat(found).hasSameSizeAs(expected);
        assertThat(Set.copyOf(found)).isEqualTo(Set.copyOf(expected));
    }

    private List<List<Object>> read(TestContext context) {
        return blocks.stream().flatMap(block -> read(context, block).stream()).toList();
    }

    private static List<List<Object>> read(TestContext context, Block block) {
        try (SpillableBatch batch = new ExchangeReader(TYPES).open(block, context);
                SpillableBatch.Lease lease =
                        context.memory().retry(() -> batch.lease(context.memory()))) {
            return TestBatches.rows(context.engine(), lease.batch());
        }
    }
}
