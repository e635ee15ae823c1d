package io.flinkgpu.adapter;

import static io.flinkgpu.runtime.testing.RowAssertions.assertInOrder;
import static org.assertj.core.api.Assertions.assertThat;

import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.expression.Expression;
import io.flinkgpu.runtime.memory.SpillableBatch;
import io.flinkgpu.runtime.memory.TaskMemory;
import io.flinkgpu.runtime.step.Step;
import io.flinkgpu.runtime.step.Terminal;
import io.flinkgpu.runtime.testing.SampleType;
import io.flinkgpu.runtime.testing.TestBatches;
import io.flinkgpu.runtime.testing.TestContext;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.RowDataSerializer;
import org.apache.flink.table.types.logical.LogicalType;
import org.junit.jupiter.api.Test;

class HostAdapterTest extends AdapterContract {
    private static final long ENGINE_BYTES = 2 << 20;

    @Override
    TestContext open() {
        return TestContext.host();
    }

    @Test
    void theCoalescerSpillsOthersToMakeRoomForItsRows() {
        List<List<Object>> found = new ArrayList<>();
        try (TestContext small = TestContext.host(ENGINE_BYTES, 64 << 10);
                SpillableBatch filler = small.memory().hold(filler(small, ENGINE_BYTES - 20_000));
                Step<RowData> step = new RowsToBatches.Factory(TYPES).create(small)) {
            drive(
                    step,
                    flinkRows(ROWS),
                    batch -> {
                        try (batch) {
                            found.addAll(TestBatches.rows(small.engine(), batch));
                        }
                    });
            assertThat(small.totals().spilledBytes()).isGreaterThanOrEqualTo(filler.byteSize());
        }
        assertInOrder("rows", SampleType.fromExternal(TYPES, found), ROWS);
    }

    @Test
    void theRestOfABatchIsSpilledWhileItsRowsAreEmitted() {
        List<RowData> found = new ArrayList<>();
        RowDataSerializer serializer = new RowDataSerializer(TYPES.toArray(LogicalType[]::new));
        try (TestContext small = TestContext.host(ENGINE_BYTES, 64 << 10);
                TaskMemory other = small.openTask()) {
            Consumer<RowData> output =
                    row -> {
                        if (found.size() % 1000 == 0) {
                            other.retry(() -> filler(small, ENGINE_BYTES - (100 << 10))).close();
                            other.releasePermit();
                        }
                        found.add(serializer.copy(row));
                    };
            try (Terminal terminal = new BatchesToRows.Factory(TYPES).create(small, output)) {
                terminal.write(batch(small));
            }
            assertThat(small.totals().spilledBytes()).isPositive();
        }
        assertInOrder("rows", external(found), ROWS);
    }

    private static Batch filler(TestContext context, long bytes) {
        return Batch.of(context.engine().constant(Expression.Literal.of(true), (int) bytes));
    }
}
