package io.flinkgpu.shuffle.remote.fetch;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinkgpu.runtime.batch.Scope;
import io.flinkgpu.runtime.memory.SpillableBatch;
import io.flinkgpu.runtime.testing.TestContext;
import io.flinkgpu.shuffle.remote.protocol.BlockKey;
import io.flinkgpu.shuffle.remote.protocol.PeerAddress;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class FetchQueueTest {
    private static final int BATCH_BYTES = 1 << 20;

    @Test
    void aTaskWithAHugePartitionTakesTurnsWithTheOthersAndHintsComeLast() {
        Deque<Runnable> started = new ArrayDeque<>();
        List<Object> order = new ArrayList<>();
        FetchQueue queue =
                new FetchQueue(
                        started::add,
                        group -> group.forEach(fetch -> order.add(fetch.block().reader())));
        try (TestContext context = TestContext.host(64 << 20, BATCH_BYTES);
                Scope scope = new Scope()) {
            Function<String, SpillableBatch> open =
                    reader ->
                            scope.own(
                                    BlockFetch.open(
                                            new RemoteBlock(
                                                    new PeerAddress("peer", 1, 0),
                                                    new BlockKey(UUID.randomUUID(), 0),
                                                    1,
                                                    BATCH_BYTES,
                                                    List.of(),
                                                    reader,
                                                    Node.Lost::new),
                                            context.memory(),
                                            queue));
            IntStream.range(0, 50).forEach(i -> open.apply("skewed").demand());
            open.apply("hinting").prefetch();
            open.apply("small").demand();
            while (!started.isEmpty()) {
                started.poll().run();
            }
        }
        assertThat(order).hasSize(52).endsWith("hinting");
        assertThat(order.indexOf("small")).isLessThan(6);
        assertThat(queue.bytesAhead()).isZero();
    }
}
