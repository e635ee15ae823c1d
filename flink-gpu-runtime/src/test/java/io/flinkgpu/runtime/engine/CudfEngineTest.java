package io.flinkgpu.runtime.engine;

import static io.flinkgpu.runtime.testing.RowAssertions.assertInAnyOrder;
import static org.assertj.core.api.Assertions.assertThat;

import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.batch.CompositeBytes;
import io.flinkgpu.runtime.batch.Scope;
import io.flinkgpu.runtime.batch.WireFormat;
import io.flinkgpu.runtime.engine.host.HostEngine;
import io.flinkgpu.runtime.testing.SampleType;
import io.flinkgpu.runtime.testing.TestBatches;
import io.flinkgpu.runtime.testing.TestContext;
import java.util.List;
import org.apache.flink.table.types.logical.LogicalType;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

@Tag("gpu")
class CudfEngineTest extends EngineContract {
    @Override
    TestContext open() {
        return TestContext.cudf();
    }

    /** One exchange may have producers of both kinds. */
    @Nested
    class BesideTheHostEngine extends EngineFixture {
        private final Engine host = new HostEngine(1L << 28);

        BesideTheHostEngine() {
            super(TestContext::cudf);
        }

        @AfterEach
        void checkHostLeaks() {
            assertThat(host.allocatedBytes()).isZero();
        }

        @ParameterizedTest
        @EnumSource
        void partitionsOneKeyAlike(SampleType sample) {
            comparePartitions(List.of(sample), new int[] {0}, 7);
            comparePartitions(List.of(sample), new int[] {0}, 16);
        }

        @ParameterizedTest
        @EnumSource
        void partitionsSeveralKeysAlike(SampleType sample) {
            comparePartitions(
                    List.of(SampleType.STRING, sample, SampleType.INT), new int[] {2, 1, 0}, 13);
        }

        @ParameterizedTest
        @EnumSource
        void readsWhatTheOtherPacks(SampleType sample) {
            List<LogicalType> types = List.of(sample.type());
            List<List<Object>> rows = SampleType.rows(List.of(sample), 3, 500, 100, 0.2);
            Batch tail = own(engine.slice(batch(types, rows), 3, 500));
            byte[] packed = WireFormat.pack(own(engine.download(tail)));
            try (Batch unpacked =
                    WireFormat.unpack(CompositeBytes.of(packed), types, host.hostAllocator())) {
                assertInAnyOrder("on the host", hostRows(unpacked), rows.subList(3, 500));
                assertInAnyOrder(
                        "back on the device",
                        rows(own(engine.upload(unpacked))),
                        rows.subList(3, 500));
            }
        }

        private void comparePartitions(List<SampleType> samples, int[] keys, int count) {
            List<LogicalType> types = SampleType.types(samples);
            List<List<Object>> rows = SampleType.rows(samples, count, 2000, 1000, 0.1);
            List<Batch> actual = engine.partition(batch(types, rows), keys, count);
            actual.forEach(this::own);
            try (Scope scope = new Scope()) {
                Batch input =
                        scope.own(TestBatches.of(host, types, SampleType.toExternal(types, rows)));
                List<Batch> expected = host.partition(input, keys, count);
                expected.forEach(scope::own);
                for (int i = 0; i < count; i++) {
                    assertInAnyOrder(
                            "partition " + i + " of " + count,
                            rows(actual.get(i)),
                            hostRows(expected.get(i)));
                }
            }
        }

        private static List<List<Object>> hostRows(Batch batch) {
            return SampleType.fromExternal(batch.types(), TestBatches.hostRows(batch));
        }
    }
}
