package io.flinkgpu.e2e.kernel;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.batch.row.BatchRow;
import io.flinkgpu.runtime.batch.row.BatchWriter;
import io.flinkgpu.runtime.engine.UnnestSpec;
import io.flinkgpu.runtime.expand.UnnestStep;
import io.flinkgpu.runtime.step.Step;
import io.flinkgpu.runtime.testing.TestContext;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.table.data.GenericArrayData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.types.logical.IntType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.utils.LogicalTypeParser;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Compares UNNEST on a GPU with the host engine's, which SQL cases compare with Flink's. */
@Tag("gpu")
class UnnestDifferentialTest {
    private static final int ROWS = 60;

    static Stream<LogicalType> collections() {
        return Stream.concat(
                Stream.of(Input.values())
                        .map(input -> input.type)
                        .filter(type -> type.isAnyOf(LogicalTypeRoot.ARRAY, LogicalTypeRoot.MAP)),
                Stream.of(
                                "ARRAY<" + Input.RECORD.type.asSerializableString() + " NOT NULL>",
                                "ARRAY<ROW<A ARRAY<STRING>, B MAP<INT, STRING>, C ROW<D INT>> NOT NULL>",
                                "MULTISET<STRING>",
                                "MULTISET<ROW<A INT, B ARRAY<STRING>>>",
                                "ARRAY<ARRAY<TINYINT>>",
                                "ARRAY<MAP<STRING, INT>>",
                                "MAP<STRING, ROW<A DECIMAL(38, 4), B STRING>>")
                        .map(UnnestDifferentialTest::parse));
    }

    @ParameterizedTest
    @MethodSource("collections")
    void givesTheHostsRowsWithoutTheHost(LogicalType type) {
        Random random = new Random(Long.getLong("flinkgpu.test.seed", 0));
        for (Input.Kind kind : List.of(Input.Kind.ORDINARY, Input.Kind.EDGE)) {
            NestedInput input = new NestedInput(kind, random);
            List<Object> full = Stream.generate(() -> input.next(type)).limit(ROWS).toList();
            List<Object> sparse =
                    full.stream().map(value -> random.nextInt(4) == 0 ? null : value).toList();
            boolean edges = kind == Input.Kind.EDGE;
            assertThat(compare(plan(type, edges, false), edges ? sparse : full)).isZero();
            assertThat(compare(plan(type, !edges, true), edges ? full : sparse)).isZero();
        }
    }

    @ParameterizedTest
    @MethodSource("withoutValues")
    void takesBatchesWithoutValues(List<Object> arrays) {
        for (String element : List.of("STRING", "DECIMAL(38, 4)", "ARRAY<INT>")) {
            LogicalType type = parse("ARRAY<" + element + ">");
            assertThat(compare(plan(type, true, false), arrays)).isZero();
            assertThat(compare(plan(type, true, true), arrays)).isZero();
        }
    }

    static Stream<List<Object>> withoutValues() {
        return Stream.of(
                List.of(),
                Arrays.asList(null, null),
                List.of(arrayOf()),
                Arrays.asList(arrayOf(), null, arrayOf(null, null)));
    }

    @Test
    void takesNullRows() {
        LogicalType type = parse("ARRAY<ROW<A INT, B INT>>");
        List<Object> nulls = List.of(arrayOf(null, null), arrayOf());
        List<Object> mixed =
                List.of(arrayOf(null, GenericRowData.of(1, null)), arrayOf(null, null), arrayOf());

        assertThat(compare(plan(type, false, false), nulls)).isZero();
        assertThat(compare(plan(type, false, false), mixed)).isZero();
        assertThat(compare(plan(type, false, true), List.of(arrayOf()))).isZero();
        assertThat(compare(plan(type, false, true), mixed)).isZero();
        assertThat(compare(plan(type, true, true), mixed)).isZero();
    }

    private static LogicalType parse(String type) {
        return LogicalTypeParser.parse(type, UnnestDifferentialTest.class.getClassLoader());
    }

    private static GenericArrayData arrayOf(Object... elements) {
        return new GenericArrayData(elements);
    }

    private static UnnestSpec plan(LogicalType type, boolean withOrdinality, boolean keepsEmpty) {
        List<LogicalType> parts = type.getChildren();
        boolean ofRows = parts.size() == 1 && parts.get(0).is(LogicalTypeRoot.ROW);
        List<LogicalType> types = new ArrayList<>(ofRows ? parts.get(0).getChildren() : parts);
        if (withOrdinality) {
            types.add(new IntType());
        }
        types.replaceAll(part -> part.copy(true));
        // The first of many columns is not wanted.
        List<Integer> wanted =
                IntStream.range(types.size() > 3 ? 1 : 0, types.size()).boxed().toList();
        return new UnnestSpec(type, types, wanted, withOrdinality, keepsEmpty);
    }

    /** Gives the number of rows that the GPU left to the CPU. */
    private static long compare(UnnestSpec plan, List<Object> collections) {
        try (TestContext device = TestContext.cudf();
                TestContext host = TestContext.host()) {
            assertThat(run(plan, collections, device))
                    .as(plan.toString())
                    .isEqualTo(run(plan, collections, host));
            return device.hostEvaluatedRows();
        }
    }

    private static List<String> run(
            UnnestSpec plan, List<Object> collections, TestContext context) {
        List<String> rows = new ArrayList<>();
        try (Step<Batch> step = new UnnestStep.Factory(1, plan).create(context);
                Batch input = numbered(plan.collectionType(), collections, context)) {
            step.add(context.memory().retry(() -> context.engine().upload(input)));
            step.finish();
            for (Batch next = step.next(); next != null; next = step.next()) {
                try (Batch given = next;
                        Batch onHost = context.engine().download(given)) {
                    BatchRow row = new BatchRow(onHost);
                    for (int i = 0; i < onHost.rowCount(); i++) {
                        row.moveTo(i);
                        rows.add(Shown.row(row, onHost.types()));
                    }
                }
            }
        }
        return rows;
    }

    private static Batch numbered(LogicalType type, List<Object> values, TestContext context) {
        try (BatchWriter writer =
                new BatchWriter(List.of(new IntType(), type), context.engine().hostAllocator())) {
            for (int i = 0; i < values.size(); i++) {
                writer.write(GenericRowData.of(i, values.get(i)));
            }
            return writer.take();
        }
    }
}
