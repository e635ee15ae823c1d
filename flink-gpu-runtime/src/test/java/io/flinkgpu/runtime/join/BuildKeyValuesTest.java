package io.flinkgpu.runtime.join;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.batch.HostColumn;
import io.flinkgpu.runtime.testing.TestBatches;
import io.flinkgpu.runtime.testing.TestContext;
import java.math.BigDecimal;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.flink.table.types.logical.DecimalType;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BuildKeyValuesTest {
    /** cuDF reads such a value from a file as it is. Few keys are listed, and many give a range. */
    @ParameterizedTest
    @ValueSource(ints = {2, 2000})
    void aDecimalWithMoreDigitsThanItsTypeRulesNothingOut(int count) {
        List<List<Object>> rows =
                IntStream.range(0, count)
                        .mapToObj(n -> List.<Object>of(BigDecimal.valueOf(n)))
                        .toList();
        try (TestContext context = TestContext.host();
                Batch keys =
                        TestBatches.of(context.engine(), List.of(new DecimalType(20, 0)), rows)) {
            assertThat(BuildKeyValues.of(keys, 0, false, context.engine())).isPresent();

            ((HostColumn) keys.column(0)).data().setLong(Long.BYTES, 1000);

            assertThat(BuildKeyValues.of(keys, 0, false, context.engine())).isEmpty();
        }
    }
}
