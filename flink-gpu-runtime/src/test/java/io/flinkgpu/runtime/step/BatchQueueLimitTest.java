package io.flinkgpu.runtime.step;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinkgpu.runtime.memory.SpillableBatch;
import java.lang.reflect.Proxy;
import java.util.List;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.TimestampType;
import org.apache.flink.table.types.logical.VarCharType;
import org.junit.jupiter.api.Test;

class BatchQueueLimitTest {
    private static final int ROWS = 100_000_000;
    private static final List<LogicalType> TYPES =
            List.of(new TimestampType(3), new VarCharType(100));

    /** On the GPU a timestamp may take eight bytes, and then all other bytes are text. */
    @Test
    void countsAllTextBesideNarrowTimestamps() {
        assertThat(fits(8L * ROWS + 1_900_000_000L)).isTrue();
        assertThat(fits(8L * ROWS + 2_500_000_000L)).isFalse();
    }

    private static boolean fits(long bytes) {
        BatchQueue queue = new BatchQueue();
        queue.add(
                (SpillableBatch)
                        Proxy.newProxyInstance(
                                SpillableBatch.class.getClassLoader(),
                                new Class<?>[] {SpillableBatch.class},
                                (handle, method, arguments) ->
                                        method.getName().equals("rowCount")
                                                ? (Object) ROWS
                                                : (Object) bytes));
        return queue.fits(Long.MAX_VALUE, TYPES);
    }
}
