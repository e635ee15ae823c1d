package io.flinkgpu.runtime.sort;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.engine.SortKey;
import io.flinkgpu.runtime.testing.TestBatches;
import io.flinkgpu.runtime.testing.TestContext;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.flink.table.types.logical.BigIntType;
import org.apache.flink.table.types.logical.IntType;
import org.apache.flink.table.types.logical.LogicalType;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class TopCandidatesTest {
    private static final List<LogicalType> TYPES = List.of(new IntType(), new BigIntType());
    private static final int ROWS = TopCandidates.LEAST_ROWS + 100;

    @Test
    void keepsTheFirstRowsAndTheirTies() {
        try (TestContext context = TestContext.host()) {
            check(context);
        }
    }

    @Tag("gpu")
    @Test
    void keepsTheFirstRowsAndTheirTiesOnCudf() {
        try (TestContext context = TestContext.cudf()) {
            check(context);
        }
    }

    private static void check(TestContext context) {
        Random random = new Random(Long.getLong("flinkgpu.test.seed", 1));
        for (int bound : new int[] {1, 40, 1_000_000}) {
            List<List<Object>> rows =
                    IntStream.range(0, ROWS)
                            .mapToObj(
                                    id ->
                                            Arrays.<Object>asList(
                                                    id,
                                                    random.nextInt(1000) == 0
                                                            ? null
                                                            : random.nextLong(bound) - 20))
                            .toList();
            for (int flags = 0; flags < 4; flags++) {
                SortKey first = new SortKey(1, flags / 2 == 0, flags % 2 == 0);
                for (int count : new int[] {1, 2 + random.nextInt(100), ROWS / 2}) {
                    assertThat(candidates(context, rows, first, count))
                            .as("the first %d by %s, below %d", count, first, bound)
                            .isEqualTo(expected(rows, first, count));
                }
            }
        }
    }

    private static List<Integer> candidates(
            TestContext context, List<List<Object>> rows, SortKey first, int count) {
        List<SortKey> keys = List.of(first, new SortKey(0, true, true));
        try (Batch input = TestBatches.of(context.engine(), TYPES, rows);
                Batch kept = TopCandidates.of(context.engine(), input, keys, count)) {
            return ids(TestBatches.rows(context.engine(), kept));
        }
    }

    private static List<Integer> expected(List<List<Object>> rows, SortKey first, int count) {
        Comparator<Long> values =
                first.ascending() ? Comparator.naturalOrder() : Comparator.reverseOrder();
        Comparator<List<Object>> order =
                Comparator.comparing(
                        row -> (Long) row.get(1),
                        first.nullsFirst()
                                ? Comparator.nullsFirst(values)
                                : Comparator.nullsLast(values));
        List<Object> last = rows.stream().sorted(order).toList().get(count - 1);
        List<List<Object>> kept = rows.stream().filter(r -> order.compare(r, last) <= 0).toList();
        return ids(kept.size() > ROWS / 2 ? rows : kept);
    }

    private static List<Integer> ids(List<List<Object>> rows) {
        return rows.stream().map(row -> (Integer) row.get(0)).sorted().toList();
    }
}
