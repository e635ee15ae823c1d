package io.flinkgpu.runtime.engine;

import static io.flinkgpu.runtime.engine.GroupContract.append;
import static io.flinkgpu.runtime.engine.GroupContract.groups;
import static io.flinkgpu.runtime.engine.GroupContract.present;
import static io.flinkgpu.runtime.testing.RowAssertions.assertInAnyOrder;
import static org.assertj.core.api.Assertions.assertThat;

import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.engine.Reduction.Kind;
import io.flinkgpu.runtime.testing.SampleType;
import io.flinkgpu.runtime.testing.TestContext;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.FloatType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.SmallIntType;
import org.apache.flink.table.types.logical.TinyIntType;
import org.apache.flink.table.types.logical.utils.LogicalTypeParser;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The three kinds of sum, each with a key and without, which cuDF computes in different ways. */
abstract class SumContract extends EngineFixture {
    private static final List<Kind> SUMS = List.of(Kind.SUM, Kind.SUM_FROM_ZERO, Kind.SUM_STRICT);
    private static final int IN_ORDER = Engine.MOST_ROWS_SUMMED_IN_ORDER;
    private static final int[][] KEYS = {{0}, {}};
    private static final LogicalType WIDEST = new DecimalType(38, 0);
    private static final BigDecimal GREATEST = new BigDecimal("9".repeat(38));

    SumContract(Supplier<TestContext> opener) {
        super(opener);
    }

    @ParameterizedTest(name = "{0} to {1}")
    @CsvSource(
            delimiter = '|',
            textBlock =
                    """
            TINYINT    | TINYINT
            TINYINT    | INT
            TINYINT    | BIGINT
            SMALLINT   | SMALLINT
            SMALLINT   | BIGINT
            INT        | INT
            INT        | BIGINT
            BIGINT     | BIGINT
            FLOAT      | FLOAT
            FLOAT      | DOUBLE
            DOUBLE     | DOUBLE
            DECIMAL_7  | DECIMAL(38, 2)
            DECIMAL_18 | DECIMAL(38, 0)
            DECIMAL_19 | DECIMAL(38, 4)
            DECIMAL_38 | DECIMAL(38, 10)
            """)
    void sumsLikeTheModel(SampleType sample, String resultName) {
        LogicalType result = LogicalTypeParser.parse(resultName, getClass().getClassLoader());
        List<LogicalType> types = List.of(new SmallIntType(), sample.type());
        for (double nullShare : new double[] {0, 0.3, 1}) {
            assertSums(types, exactlySummable(sample, 1500, nullShare), result);
        }
        assertSums(types, exactlySummable(sample, IN_ORDER + 1, 0.01), result);
        assertSums(types, List.of(), result);
    }

    @ParameterizedTest(name = "{0} rows in up to {1} groups")
    @CsvSource({"1, 1", "15, 4", "999, 100000", IN_ORDER + ", 1", IN_ORDER + ", 700"})
    void theFloatsOfASmallBatchAreAddedInTheOrderOfTheRows(int count, int keyBound) {
        Random random = new Random(count);
        List<List<Object>> rows = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            Double value =
                    i % 7 == 3 ? null : Math.scalb(random.nextGaussian(), random.nextInt(20));
            rows.add(
                    row(
                            random.nextInt(keyBound),
                            value,
                            value == null ? null : value.floatValue()));
        }
        Batch batch = batch(List.of(INT, DOUBLE, new FloatType()), rows);
        List<Reduction> sums =
                List.of(
                        new Reduction(Kind.SUM, 1, DOUBLE),
                        new Reduction(Kind.SUM, 2, new FloatType()));
        for (int[] keys : KEYS) {
            List<List<Object>> expected = new ArrayList<>();
            groups(rows, keys)
                    .forEach(
                            (key, members) ->
                                    expected.add(
                                            append(
                                                    key,
                                                    present(members, 1).stream()
                                                            .map(Double.class::cast)
                                                            .reduce(Double::sum)
                                                            .orElse(null),
                                                    present(members, 2).stream()
                                                            .map(Float.class::cast)
                                                            .reduce(Float::sum)
                                                            .orElse(null))));
            assertInAnyOrder(
                    "by " + keys.length + " keys",
                    rows(own(engine.groupAndReduce(batch, keys, sums))),
                    expected);
        }
    }

    @Test
    void integersWrapAtTheWidthOfTheResult() {
        assertSum(
                Kind.SUM, new TinyIntType(), new TinyIntType(), (byte) -56, (byte) 100, (byte) 100);
        assertSum(Kind.SUM, INT, INT, Integer.MIN_VALUE, Integer.MAX_VALUE, 1);
        assertSum(Kind.SUM, INT, BIGINT, 1L << 31, Integer.MAX_VALUE, 1);
        assertSum(Kind.SUM, BIGINT, BIGINT, Long.MAX_VALUE, Long.MIN_VALUE, -1L);
    }

    @Test
    void negativeZerosSumToNegativeZeroUnlessTheSumStartsFromZero() {
        LogicalType single = new FloatType();
        assertSum(Kind.SUM, DOUBLE, DOUBLE, -0.0, -0.0, null, -0.0);
        assertSum(Kind.SUM, single, single, -0.0f, -0.0f);
        assertSum(Kind.SUM, single, DOUBLE, -0.0, -0.0f, -0.0f);
        assertSum(Kind.SUM, DOUBLE, DOUBLE, 0.0, -0.0, 0.0);
        assertSum(Kind.SUM, DOUBLE, DOUBLE, 0.0, -1.0, 1.0);
        assertSum(Kind.SUM_FROM_ZERO, DOUBLE, DOUBLE, 0.0, -0.0, -0.0);
        assertSum(Kind.SUM_FROM_ZERO, single, single, 0.0f, -0.0f);
        assertSum(Kind.SUM_STRICT, DOUBLE, DOUBLE, 0.0, -0.0);
    }

    @Test
    void floatsFollowIeee() {
        assertSum(Kind.SUM, DOUBLE, DOUBLE, Double.NaN, 1.0, Double.NaN);
        assertSum(
                Kind.SUM,
                DOUBLE,
                DOUBLE,
                Double.NaN,
                Double.POSITIVE_INFINITY,
                Double.NEGATIVE_INFINITY);
        assertSum(
                Kind.SUM,
                DOUBLE,
                DOUBLE,
                Double.POSITIVE_INFINITY,
                Double.MAX_VALUE,
                Double.MAX_VALUE);
    }

    @Test
    void aWiderFloatSumAddsAtTheWiderWidth() {
        assertSum(Kind.SUM, new FloatType(), DOUBLE, 16_777_217.0, 16_777_216f, 1f);
    }

    @Test
    void smallDecimalsSumPast64Bits() {
        BigDecimal value = new BigDecimal("9".repeat(18));
        Object[] values = Collections.nCopies(100, value).toArray();
        assertSum(
                Kind.SUM,
                new DecimalType(18, 0),
                WIDEST,
                value.multiply(BigDecimal.valueOf(100)),
                values);
    }

    @ParameterizedTest
    @EnumSource(names = {"SUM", "SUM_FROM_ZERO", "SUM_STRICT"})
    void aDecimalTotalOver38DigitsIsNull(Kind kind) {
        for (BigDecimal sign : List.of(BigDecimal.ONE, BigDecimal.ONE.negate())) {
            BigDecimal extreme = GREATEST.multiply(sign);
            assertSum(kind, WIDEST, WIDEST, extreme, extreme.subtract(sign), sign);
            assertSum(kind, WIDEST, WIDEST, null, extreme, sign);
        }
    }

    /** Three or four such values wrap a 128-bit total back among those of 38 digits. */
    @ParameterizedTest
    @ValueSource(ints = {2, 3, 4, 7, 1000})
    void aDecimalTotalOver128BitsIsNull(int count) {
        for (BigDecimal extreme : List.of(GREATEST, GREATEST.negate())) {
            assertSum(
                    Kind.SUM, WIDEST, WIDEST, null, Collections.nCopies(count, extreme).toArray());
        }
    }

    @Test
    void onlyTheDecimalTotalCanOverflow() {
        List<Object> values = new ArrayList<>(Collections.nCopies(5, GREATEST));
        values.addAll(Collections.nCopies(6, GREATEST.negate()));
        assertSum(Kind.SUM, WIDEST, WIDEST, GREATEST.negate(), values.toArray());
    }

    @Test
    void mergingPartialResultsGivesTheResultOfTheWhole() {
        LogicalType decimal = new DecimalType(38, 4);
        List<SampleType> samples =
                List.of(
                        SampleType.TINYINT,
                        SampleType.INT,
                        SampleType.DECIMAL_19,
                        SampleType.STRING);
        Batch whole = batch(SampleType.types(samples), SampleType.rows(samples, 4, 600, 100, 0.4));
        List<Reduction> reductions =
                List.of(
                        new Reduction(Kind.COUNT_ROWS, -1, BIGINT),
                        new Reduction(Kind.COUNT, 3, BIGINT),
                        new Reduction(Kind.SUM, 1, INT),
                        new Reduction(Kind.SUM_FROM_ZERO, 1, BIGINT),
                        new Reduction(Kind.SUM, 2, decimal),
                        new Reduction(Kind.SUM_FROM_ZERO, 2, decimal),
                        new Reduction(Kind.SUM_STRICT, 2, decimal),
                        new Reduction(Kind.MIN, 3, STRING),
                        new Reduction(Kind.MAX, 2, SampleType.DECIMAL_19.type()));
        for (int[] keys : KEYS) {
            List<Batch> partials = new ArrayList<>();
            for (int[] range : new int[][] {{0, 250}, {250, 250}, {250, 600}}) {
                Batch part = own(engine.slice(whole, range[0], range[1]));
                partials.add(own(engine.groupAndReduce(part, keys, reductions)));
            }
            List<Reduction> merges =
                    IntStream.range(0, reductions.size())
                            .mapToObj(i -> reductions.get(i).merging(keys.length + i))
                            .toList();
            Batch merged =
                    own(engine.groupAndReduce(own(engine.concatenate(partials)), keys, merges));
            assertInAnyOrder(
                    "by " + keys.length + " keys",
                    rows(merged),
                    rows(own(engine.groupAndReduce(whole, keys, reductions))));
        }
    }

    /** Also among so many NULLs that floats are added in any order, if the kind skips those. */
    private void assertSum(
            Kind kind, LogicalType input, LogicalType result, Object expected, Object... values) {
        assertSumOf(values, kind, input, result, expected);
        if (kind != Kind.SUM_STRICT) {
            assertSumOf(Arrays.copyOf(values, IN_ORDER + 1), kind, input, result, expected);
        }
    }

    private void assertSumOf(
            Object[] values, Kind kind, LogicalType input, LogicalType result, Object expected) {
        Batch batch =
                batch(
                        List.of(INT, input),
                        Arrays.stream(values).map(value -> row(1, value)).toList());
        for (int[] keys : KEYS) {
            Batch sums =
                    own(
                            engine.groupAndReduce(
                                    batch, keys, List.of(new Reduction(kind, 1, result))));
            assertThat(values(sums.column(keys.length)))
                    .as(
                            "%s by %d keys of %d values from %s on",
                            kind, keys.length, values.length, values[0])
                    .isEqualTo(Collections.singletonList(expected));
        }
    }

    private void assertSums(List<LogicalType> types, List<List<Object>> rows, LogicalType result) {
        Batch batch = batch(types, rows);
        List<Reduction> reductions =
                SUMS.stream().map(kind -> new Reduction(kind, 1, result)).toList();
        for (int[] keys : KEYS) {
            Map<List<Object>, List<List<Object>>> groups =
                    keys.length == 0 ? Map.of(List.of(), rows) : groups(rows, keys);
            List<List<Object>> expected = new ArrayList<>();
            groups.forEach(
                    (key, members) -> {
                        List<Object> values = present(members, 1);
                        Object total = total(values, result);
                        expected.add(
                                append(
                                        key,
                                        values.isEmpty() ? null : total,
                                        total,
                                        values.size() < members.size() ? null : total));
                    });
            Batch sums = own(engine.groupAndReduce(batch, keys, reductions));
            assertThat(sums.types()).endsWith(result, result, result);
            assertInAnyOrder(
                    SUMS + " of " + rows.size() + " rows by " + keys.length + " keys",
                    rows(sums),
                    expected);
        }
    }

    private static Object total(List<Object> values, LogicalType type) {
        BigDecimal total =
                values.stream()
                        .map(value -> new BigDecimal(value.toString()))
                        .reduce(BigDecimal.ZERO, BigDecimal::add);
        if (type instanceof DecimalType decimal) {
            BigDecimal scaled = total.setScale(decimal.getScale());
            return scaled.precision() > decimal.getPrecision() ? null : scaled;
        }
        return switch (type.getTypeRoot()) {
            case TINYINT -> Byte.valueOf(total.byteValue());
            case SMALLINT -> Short.valueOf(total.shortValue());
            case INTEGER -> Integer.valueOf(total.intValue());
            case BIGINT -> Long.valueOf(total.longValue());
            case FLOAT -> Float.valueOf(total.floatValue());
            default -> Double.valueOf(total.doubleValue());
        };
    }

    /** A key and a value. Floats are small quarters, whose sum is the same in any order. */
    private static List<List<Object>> exactlySummable(
            SampleType sample, int count, double nullShare) {
        List<List<Object>> rows =
                SampleType.rows(List.of(SampleType.SMALLINT, sample), 5, count, 200, nullShare);
        Random random = new Random(6);
        for (List<Object> row : rows) {
            if (row.get(1) instanceof Float) {
                row.set(1, random.nextInt(-400, 400) / 4f);
            } else if (row.get(1) instanceof Double) {
                row.set(1, random.nextInt(-400, 400) / 4.0);
            }
        }
        return rows;
    }
}
