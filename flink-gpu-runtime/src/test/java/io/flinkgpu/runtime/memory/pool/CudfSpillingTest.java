package io.flinkgpu.runtime.memory.pool;

import static io.flinkgpu.runtime.memory.pool.TestPool.hold;
import static io.flinkgpu.runtime.memory.pool.TestPool.read;
import static io.flinkgpu.runtime.memory.pool.TestPool.rows;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.batch.Scope;
import io.flinkgpu.runtime.engine.Engine;
import io.flinkgpu.runtime.expression.Expression;
import io.flinkgpu.runtime.memory.BatchTooLargeException;
import io.flinkgpu.runtime.memory.SpillableBatch;
import io.flinkgpu.runtime.memory.TaskMemory;
import io.flinkgpu.runtime.testing.TestContext;
import java.util.function.Supplier;
import org.apache.flink.table.types.logical.BigIntType;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("gpu")
class CudfSpillingTest {
    @Test
    void aBatchSurvivesSpillingAndCrossesEngines() {
        try (TestContext device = TestContext.cudf();
                TestContext host = TestContext.host();
                SpillableBatch onDevice = hold(device.memory(), 1);
                SpillableBatch onHost = hold(host.memory(), 2)) {
            assertThat(read(host.memory(), onDevice)).isEqualTo(rows(1));
            assertThat(read(device.memory(), onHost)).isEqualTo(rows(2));

            device.failAllocations(1, 1.0);
            assertThat(read(device.memory(), onDevice)).isEqualTo(rows(1));
            assertThat(device.totals().spilledBytes()).isEqualTo(onDevice.byteSize());
        }
    }

    @Test
    void aFullDeviceSpillsAndThenGivesUp() {
        try (TestContext context = TestContext.cudf();
                Scope scope = new Scope()) {
            TaskMemory task = context.memory();
            Engine engine = task.engine();
            int rowCount = (int) Math.min(32 << 20, engine.capacityBytes() / 64);
            Supplier<Batch> make =
                    () ->
                            Batch.of(
                                    engine.constant(
                                            new Expression.Literal(7L, new BigIntType()),
                                            rowCount));
            SpillableBatch first = scope.own(hold(task, 1));
            scope.own(task.hold(task.retry(make)));

            long limit = engine.capacityBytes() / (Long.BYTES * (long) rowCount) + 2;
            assertThatThrownBy(
                            () -> {
                                try (Scope unspillable = new Scope()) {
                                    for (long i = 0; i < limit; i++) {
                                        unspillable.own(task.retry(make));
                                    }
                                }
                            })
                    .isInstanceOf(BatchTooLargeException.class);

            assertThat(context.totals().spilledBytes()).isGreaterThan(Long.BYTES * (long) rowCount);
            assertThat(read(task, first)).isEqualTo(rows(1));
        }
    }
}
