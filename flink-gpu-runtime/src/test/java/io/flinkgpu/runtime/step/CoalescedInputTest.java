package io.flinkgpu.runtime.step;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.testing.TestContext;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.table.types.logical.IntType;
import org.apache.flink.table.types.logical.LogicalType;
import org.junit.jupiter.api.Test;

class CoalescedInputTest {
    private static final List<LogicalType> TYPES = List.of(new IntType(), new IntType());
    private static final List<List<Object>> ROWS = StepRuns.keyedRows(7, 5000, 50, 0);
    private static final int TARGET_BYTES = 64 << 10;

    private final List<Integer> seen = new ArrayList<>();
    private int finishes;

    @Test
    void smallBatchesArriveTogetherAndInOrder() {
        assertThat(run(10, 0)).isEqualTo(ROWS);
        assertThat(seen).hasSizeBetween(4, 12);
        assertThat(finishes).isOne();
    }

    @Test
    void largeBatchesArriveAsTheyAre() {
        assertThat(run(2000, 0)).isEqualTo(ROWS);
        assertThat(seen).containsExactly(2000, 2000, 1000);
    }

    @Test
    void rowsWithoutColumnsDoNotPileUp() {
        try (TestContext context = TestContext.host(64 << 20, TARGET_BYTES);
                Step<Batch> step = new CoalescedInput(recorder(context), context.memory())) {
            for (int i = 0; i < 3; i++) {
                step.add(new Batch(List.of(), TARGET_BYTES));
                assertThat(step.next()).isNull();
            }
            assertThat(seen).containsExactly(TARGET_BYTES, TARGET_BYTES, TARGET_BYTES);
        }
    }

    @Test
    void failedAllocationsLoseNothing() {
        assertThat(run(10, 0.2)).isEqualTo(ROWS);
    }

    @Test
    void closingEarlyFreesWhatWaits() {
        try (TestContext context = TestContext.host(64 << 20, TARGET_BYTES)) {
            try (Step<Batch> step = new CoalescedInput(recorder(context), context.memory())) {
                StepRuns.feed(step, context, TYPES, ROWS.subList(0, 20), 10, new ArrayList<>());
            }
            assertThat(seen).isEmpty();
            assertThat(context.engine().allocatedBytes()).isZero();
        }
    }

    private List<List<Object>> run(int batchRows, double failures) {
        try (TestContext context = TestContext.host(64 << 20, TARGET_BYTES)) {
            context.failAllocations(3, failures);
            Step<Batch> step = new CoalescedInput(recorder(context), context.memory());
            return StepRuns.run(step, context, TYPES, ROWS, batchRows);
        }
    }

    /** Gives its batches back once it is finished, as a sort would. */
    private Step<Batch> recorder(TestContext context) {
        BatchQueue held = new BatchQueue();
        return new Step<>() {
            @Override
            public void add(Batch input) {
                assertThat(finishes).isZero();
                seen.add(input.rowCount());
                held.add(context.memory().hold(input));
            }

            @Override
            public void finish() {
                finishes++;
            }

            @Override
            public Batch next() {
                return finishes == 0 || held.isEmpty() ? null : held.takeFirst(context.memory());
            }

            @Override
            public void close() {
                held.close();
            }
        };
    }
}
