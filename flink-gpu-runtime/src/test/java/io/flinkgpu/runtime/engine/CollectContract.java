package io.flinkgpu.runtime.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatNoException;

import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.engine.Reduction.Kind;
import io.flinkgpu.runtime.testing.SampleType;
import io.flinkgpu.runtime.testing.TestBatches;
import io.flinkgpu.runtime.testing.TestContext;
import java.lang.reflect.Array;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.flink.table.api.dataview.MapView;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.binary.BinaryStringData;
import org.apache.flink.table.runtime.functions.aggregate.BatchApproxCountDistinctAggFunctions;
import org.apache.flink.table.runtime.functions.aggregate.BatchApproxCountDistinctAggFunctions.ApproxCountDistinctAggFunction;
import org.apache.flink.table.runtime.functions.aggregate.PercentileAggFunction;
import org.apache.flink.table.runtime.functions.aggregate.hyperloglog.HllBuffer;
import org.apache.flink.table.types.logical.ArrayType;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.LocalZonedTimestampType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.MapType;
import org.apache.flink.table.types.logical.MultisetType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.TimestampType;
import org.apache.flink.types.Row;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The reductions that give lists, histograms and registers, and the percentiles of histograms. */
abstract class CollectContract extends EngineFixture {
    private static final LogicalType HISTOGRAM = new MapType(DOUBLE, BIGINT);
    private static final List<Double> FRACTIONS = List.of(0.5, 0.0, 1.0, 0.95, 0.1, 1.0 / 3);

    CollectContract(Supplier<TestContext> opener) {
        super(opener);
    }

    @ParameterizedTest
    @EnumSource
    void listsTheChosenRowsInTheirOrder(SampleType sample) {
        List<List<Object>> rows =
                SampleType.rows(List.of(SampleType.BOOLEAN, sample), 3, 400, 60, 0.3);
        assertLists(sample.type(), SampleType.toExternal(List.of(BOOLEAN, sample.type()), rows));
    }

    @Test
    void listsNestedValues() {
        Random random = new Random(1);
        List<Object> values =
                Arrays.asList(
                        null,
                        Row.of(null, null),
                        Row.of(1, new String[0]),
                        Row.of(2, new String[] {"a", null, ""}));
        assertLists(
                RowType.of(INT, new ArrayType(STRING)),
                Stream.generate(() -> row(random.nextInt(3) > 0, values.get(random.nextInt(4))))
                        .limit(300)
                        .toList());
    }

    private void assertLists(LogicalType type, List<List<Object>> masksAndValues) {
        assertReduces(
                List.of(BOOLEAN, type),
                masksAndValues,
                new Reduction(Kind.LIST, 2, new ArrayType(type)),
                rows -> {
                    List<Object> chosen =
                            rows.stream()
                                    .filter(row -> Boolean.TRUE.equals(row.get(0)))
                                    .map(row -> comparable(row.get(1)))
                                    .toList();
                    return chosen.isEmpty() ? null : chosen;
                });
    }

    @Test
    void choosesAndCountsNestedValues() {
        LogicalType type = new ArrayType(RowType.of(INT, STRING));
        List<Object> values =
                Arrays.asList(
                        null,
                        null,
                        new Row[0],
                        new Row[] {Row.of(1, "a"), null},
                        new Row[] {Row.of(2, null)});
        Random random = new Random(2);
        List<List<Object>> rows =
                Stream.generate(() -> row(0, values.get(random.nextInt(5)))).limit(90).toList();
        Function<List<List<Object>>, Stream<Object>> present =
                group -> GroupContract.present(group, 1).stream().map(CollectContract::comparable);
        List<LogicalType> types = List.of(INT, type);

        assertReduces(
                types,
                rows,
                new Reduction(Kind.FIRST, 2, type),
                present.andThen(all -> all.findFirst().orElse(null)));
        assertReduces(
                types,
                rows,
                new Reduction(Kind.LAST, 2, type),
                present.andThen(all -> all.reduce((a, b) -> b).orElse(null)));
        assertReduces(
                types, rows, new Reduction(Kind.COUNT, 2, BIGINT), present.andThen(Stream::count));
    }

    /** Flink cannot compare binary strings in a map, and a map is read without finer digits. */
    @ParameterizedTest
    @EnumSource(
            mode = EnumSource.Mode.EXCLUDE,
            names = {"BYTES", "TIMESTAMP_3"})
    void histogramsEachValue(SampleType sample) {
        List<LogicalType> types = List.of(sample.type());
        assertHistograms(
                sample.type(),
                SampleType.toExternal(types, SampleType.rows(List.of(sample), 4, 400, 30, 0.2))
                        .stream()
                        .map(row -> row.get(0))
                        .toList());
    }

    @Test
    void histogramsNestedValuesAndAllNansAsOne() {
        assertHistograms(
                RowType.of(INT, STRING),
                IntStream.range(0, 200)
                        .<Object>mapToObj(
                                i ->
                                        i % 7 == 0
                                                ? null
                                                : Row.of(i % 3 == 0 ? null : i % 2, "s" + i % 4))
                        .toList());
        assertHistograms(
                DOUBLE,
                List.of(Double.NaN, 0.0, Double.longBitsToDouble(0xFFF8L << 48), -0.0, 0.0));
    }

    private void assertHistograms(LogicalType type, List<Object> values) {
        assertReduces(
                List.of(INT, type),
                IntStream.range(0, values.size())
                        .mapToObj(i -> row(1 + i % 3, values.get(i)))
                        .toList(),
                new Reduction(Kind.HISTOGRAM, 2, new MultisetType(type)),
                rows ->
                        rows.stream()
                                .filter(row -> row.get(1) != null)
                                .collect(
                                        Collectors.toMap(
                                                row -> comparable(row.get(1)),
                                                row -> (int) row.get(0),
                                                Integer::sum)));
    }

    @ParameterizedTest
    @EnumSource(
            mode = EnumSource.Mode.EXCLUDE,
            names = {"BOOLEAN", "BYTES", "MONTHS", "MILLISECONDS"})
    void fillsFlinksRegisters(SampleType sample) {
        List<List<Object>> rows =
                new ArrayList<>(SampleType.rows(List.of(sample), 5, 600, 400, 0.1));
        rows.addAll(singles(sample.edges()));
        assertRegisters(sample.type(), SampleType.toExternal(List.of(sample.type()), rows));
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 31, 32, 130, 300})
    void hashesStringsOfEveryLengthUpTo(int longest) {
        assertRegistersOfStrings(IntStream.rangeClosed(0, longest));
    }

    @Test
    void hashesManyLongStringsAndOneVeryLong() {
        assertRegistersOfStrings(
                IntStream.range(0, 10_500).map(i -> i == 7 ? 100_000 : 260 + i % 9));
    }

    private void assertRegistersOfStrings(IntStream lengths) {
        Random random = new Random(1);
        assertRegisters(
                STRING,
                lengths.mapToObj(
                                length ->
                                        row(
                                                new String(
                                                        random.ints(length, ' ', '~').toArray(),
                                                        0,
                                                        length)))
                        .toList());
    }

    @Test
    void hashesWideDecimalsOfEveryLength() {
        assertRegisters(
                new DecimalType(38, 2),
                IntStream.range(0, 126)
                        .mapToObj(BigInteger.ONE::shiftLeft)
                        .flatMap(power -> Stream.of(power, power.negate()))
                        .flatMap(value -> Stream.of(value, value.subtract(BigInteger.ONE)))
                        .map(value -> row(new BigDecimal(value, 2)))
                        .toList());
    }

    @Test
    void hashesTheMillisecondsOfTimestampsAround1970() {
        assertRegisters(
                new TimestampType(9),
                LongStream.range(-9, 9)
                        .mapToObj(
                                i -> row(LocalDateTime.of(1970, 1, 1, 0, 0).plusNanos(i * 500_000)))
                        .toList());
    }

    @Test
    void keepsTheGreatestRankOfManyValues() {
        assertReduces(
                List.of(BIGINT),
                LongStream.range(0, 40_000).mapToObj(i -> row(i)).toList(),
                new Reduction(Kind.REGISTERS, 1, HyperLogLog.TYPE),
                rows -> flinksRegisters(BIGINT, rows));
    }

    /** The groups are small, so that no value hides another. */
    private void assertRegisters(LogicalType type, List<List<Object>> values) {
        List<List<Object>> rows =
                IntStream.range(0, values.size())
                        .mapToObj(i -> row(i % 200, values.get(i).get(0)))
                        .toList();
        Map<List<Object>, Object> wanted = new HashMap<>();
        GroupContract.groups(rows, 0)
                .forEach(
                        (key, members) ->
                                wanted.put(
                                        key,
                                        flinksRegisters(
                                                type,
                                                members.stream()
                                                        .map(row -> pick(row, 1))
                                                        .toList())));
        int[] keys = {0};

        Batch groups =
                engine.groupAndReduce(
                        own(TestBatches.of(engine, List.of(INT, type), rows)),
                        keys,
                        List.of(new Reduction(Kind.REGISTERS, 1, HyperLogLog.TYPE)));

        assertThat(byKey(own(groups), keys)).isEqualTo(wanted);
    }

    private static Map<Short, Integer> flinksRegisters(LogicalType type, List<List<Object>> rows) {
        ApproxCountDistinctAggFunction<?> function = flinksFunction(type);
        HllBuffer buffer = function.createAccumulator();
        RowData.FieldGetter getter = RowData.createFieldGetter(type, 0);
        for (RowData row : rows.stream().map(TestBatches.toFlink(List.of(type))).toList()) {
            Object value = getter.getFieldOrNull(row);
            if (value instanceof BinaryStringData text) {
                text.ensureMaterialized();
            }
            assertThatNoException().isThrownBy(() -> function.accumulate(buffer, value));
        }
        Map<Short, Integer> registers = new HashMap<>();
        for (int index = 0; index < 1 << HyperLogLog.INDEX_BITS; index++) {
            int rank = (int) (buffer.array[index / 10] >>> 6 * (index % 10)) & 63;
            if (rank > 0) {
                registers.put((short) index, rank);
            }
        }
        return registers;
    }

    private static ApproxCountDistinctAggFunction<?> flinksFunction(LogicalType type) {
        return switch (type.getTypeRoot()) {
            case TINYINT ->
                    new BatchApproxCountDistinctAggFunctions.ByteApproxCountDistinctAggFunction();
            case SMALLINT ->
                    new BatchApproxCountDistinctAggFunctions.ShortApproxCountDistinctAggFunction();
            case INTEGER ->
                    new BatchApproxCountDistinctAggFunctions.IntApproxCountDistinctAggFunction();
            case BIGINT ->
                    new BatchApproxCountDistinctAggFunctions.LongApproxCountDistinctAggFunction();
            case FLOAT ->
                    new BatchApproxCountDistinctAggFunctions.FloatApproxCountDistinctAggFunction();
            case DOUBLE ->
                    new BatchApproxCountDistinctAggFunctions.DoubleApproxCountDistinctAggFunction();
            case DATE ->
                    new BatchApproxCountDistinctAggFunctions.DateApproxCountDistinctAggFunction();
            case TIME_WITHOUT_TIME_ZONE ->
                    new BatchApproxCountDistinctAggFunctions.TimeApproxCountDistinctAggFunction();
            case DECIMAL ->
                    new BatchApproxCountDistinctAggFunctions.DecimalApproxCountDistinctAggFunction(
                            (DecimalType) type);
            case TIMESTAMP_WITHOUT_TIME_ZONE ->
                    new BatchApproxCountDistinctAggFunctions
                            .TimestampApproxCountDistinctAggFunction((TimestampType) type);
            case TIMESTAMP_WITH_LOCAL_TIME_ZONE ->
                    new BatchApproxCountDistinctAggFunctions
                            .TimestampLtzApproxCountDistinctAggFunction(
                            (LocalZonedTimestampType) type);
            default ->
                    new BatchApproxCountDistinctAggFunctions.StringApproxCountDistinctAggFunction();
        };
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2, 300})
    void interpolatesPercentilesAsFlinkDoes(int histogramCount) {
        Random random = new Random(histogramCount);
        List<Object> edges = SampleType.DOUBLE.edges();
        List<Map<Double, Long>> histograms = new ArrayList<>();
        for (int i = 0; i < histogramCount; i++) {
            Map<Double, Long> histogram = new HashMap<>();
            for (int entry = i == 0 ? 3000 : random.nextInt(6); entry > 0; entry--) {
                histogram.put(
                        i % 4 == 3
                                ? (double) edges.get(random.nextInt(edges.size()))
                                : random.nextGaussian(),
                        1 + random.nextLong(i % 5 == 4 ? 1L << 50 : 3));
            }
            histograms.add(histogram);
        }
        assertPercentiles(histograms);
        assertPercentiles(Collections.nCopies(histogramCount, Map.of()));
    }

    @Test
    void theCountsOfAllHistogramsMayPass64Bits() {
        assertPercentiles(Collections.nCopies(5000, Map.of(1.0, 1L << 51, 2.0, 1L << 51)));
    }

    private void assertPercentiles(List<Map<Double, Long>> histograms) {
        Batch maps = own(TestBatches.of(engine, List.of(HISTOGRAM), singles(histograms)));
        assertThat(rows(own(engine.percentiles(maps.column(0), FRACTIONS))))
                .isEqualTo(histograms.stream().map(CollectContract::flinksPercentiles).toList());
    }

    private static List<Double> flinksPercentiles(Map<Double, Long> histogram) {
        PercentileAggFunction.PercentileAccumulator flinks =
                new PercentileAggFunction.PercentileAccumulator();
        flinks.setPercentages(FRACTIONS.toArray(Double[]::new));
        flinks.valueCount = new MapView<>();
        flinks.valueCount.setMap(histogram);
        Double[] values = flinks.getValue();
        return Arrays.asList(values == null ? new Double[FRACTIONS.size()] : values);
    }

    /**
     * Checks a reduction of rows, before which a key is put, and the merging of its partial
     * results: with few groups, many and none, and also with no row and with only NULL values.
     */
    private void assertReduces(
            List<LogicalType> valueTypes,
            List<List<Object>> values,
            Reduction reduction,
            Function<List<List<Object>>, ?> expected) {
        List<LogicalType> types = Stream.concat(Stream.of(INT), valueTypes.stream()).toList();
        List<List<Object>> nulls =
                Collections.nCopies(3, Arrays.asList(new Object[valueTypes.size()]));
        for (List<List<Object>> input : List.of(values, nulls, List.<List<Object>>of())) {
            for (int groupCount : new int[] {0, 3, 70}) {
                int[] keys = groupCount == 0 ? new int[0] : new int[] {0};
                Map<List<Object>, List<List<Object>>> groups = new HashMap<>();
                if (groupCount == 0) {
                    groups.put(List.of(), new ArrayList<>());
                }
                List<List<Object>> rows = new ArrayList<>();
                for (List<Object> value : input) {
                    rows.add(
                            GroupContract.append(
                                    row(rows.size() * 31 % Math.max(1, groupCount)),
                                    value.toArray()));
                    groups.computeIfAbsent(
                                    pick(rows.get(rows.size() - 1), keys), key -> new ArrayList<>())
                            .add(value);
                }
                Map<List<Object>, Object> wanted = new HashMap<>();
                groups.forEach((key, members) -> wanted.put(key, expected.apply(members)));
                Function<List<List<Object>>, Batch> reduce =
                        part ->
                                own(
                                        engine.groupAndReduce(
                                                own(TestBatches.of(engine, types, part)),
                                                keys,
                                                List.of(reduction)));
                int half = rows.size() / 2;
                Batch partials =
                        own(
                                engine.concatenate(
                                        List.of(
                                                reduce.apply(rows.subList(0, half)),
                                                reduce.apply(rows.subList(half, rows.size())))));
                Batch merged =
                        own(
                                engine.groupAndReduce(
                                        partials, keys, List.of(reduction.merging(keys.length))));

                String what =
                        "%s of %d rows in %d groups".formatted(reduction, rows.size(), groupCount);
                assertThat(byKey(reduce.apply(rows), keys)).as(what).isEqualTo(wanted);
                assertThat(byKey(merged, keys)).as("merged " + what).isEqualTo(wanted);
            }
        }
    }

    private Map<List<Object>, Object> byKey(Batch groups, int[] keys) {
        Map<List<Object>, Object> results = new HashMap<>();
        for (List<Object> row : TestBatches.rows(engine, groups)) {
            results.put(pick(row, keys), comparable(row.get(keys.length)));
        }
        assertThat(results).hasSize(groups.rowCount());
        return results;
    }

    /** Turns arrays and rows into lists, at every depth. */
    private static Object comparable(Object value) {
        if (value instanceof Map<?, ?> map) {
            return map.entrySet().stream()
                    .collect(
                            Collectors.toMap(
                                    entry -> comparable(entry.getKey()), Map.Entry::getValue));
        }
        if (value instanceof Row row) {
            return IntStream.range(0, row.getArity())
                    .mapToObj(i -> comparable(row.getField(i)))
                    .toList();
        }
        return value != null && value.getClass().isArray()
                ? IntStream.range(0, Array.getLength(value))
                        .mapToObj(i -> comparable(Array.get(value, i)))
                        .toList()
                : value;
    }
}
