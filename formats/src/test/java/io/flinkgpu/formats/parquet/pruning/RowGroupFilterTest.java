package io.flinkgpu.formats.parquet.pruning;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinkgpu.formats.parquet.Fixture;
import io.flinkgpu.formats.parquet.ParquetScan;
import io.flinkgpu.formats.scan.ScanColumn;
import io.flinkgpu.runtime.expression.Expression;
import io.flinkgpu.runtime.expression.Expression.Literal;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import org.apache.flink.table.types.logical.BigIntType;
import org.apache.flink.table.types.logical.BooleanType;
import org.apache.flink.table.types.logical.DateType;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.FloatType;
import org.apache.flink.table.types.logical.TimestampType;
import org.apache.flink.table.types.logical.VarCharType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RowGroupFilterTest {
    @TempDir Path folder;
    private List<ScanColumn> columns;

    @ParameterizedTest(name = "v {0} {1}")
    @CsvSource({
        "=, 100, 1",
        "<, 100, 0",
        "<=, 100, 0 1",
        ">, 199, 2",
        ">=, 199, 1 2",
        "<>, 100, 0 1 2",
        ">, 299, ''"
    })
    void comparesIntegers(String operator, long value, String expected) throws IOException {
        write("int32 v", "INT", row -> row);
        assertThat(kept(call(operator, v(), integer(value)))).isEqualTo(expected);
    }

    @Test
    void combinesConditions() throws IOException {
        write("int32 v", "INT", row -> row);
        Expression low = call(">", integer(50), v());
        Expression unknown = call("NOT", low);
        assertThat(kept(low)).isEqualTo("0");
        assertThat(kept(call("OR", low, call("=", v(), integer(250))))).isEqualTo("0 2");
        assertThat(kept(call("OR", low, unknown))).isEqualTo("0 1 2");
        assertThat(kept(call("AND", low, unknown))).isEqualTo("0");
        assertThat(kept(call("IN", v(), integer(5), integer(299), integer(1000)))).isEqualTo("0 2");
        assertThat(kept(call("IN", v(), integer(5), v()))).isEqualTo("0 1 2");
    }

    @Test
    void usesNullCounts() throws IOException {
        write("int32 v", "INT", row -> row < 100 || row == 250 ? null : Integer.valueOf(row / 100));
        assertThat(kept(call("IS NULL", v()))).isEqualTo("0 2");
        assertThat(kept(call("IS NOT NULL", v()))).isEqualTo("1 2");
        assertThat(kept(call("<>", v(), integer(1)))).isEqualTo("2");
    }

    @Test
    void treatsAMissingColumnAsNull() throws IOException {
        write("int32 other", "INT", row -> row);
        assertThat(kept(call("IS NULL", v()))).isEqualTo("0 1 2");
        assertThat(kept(call("=", v(), integer(1)))).isEmpty();
    }

    @Test
    void readsDecimalsAtTheDeclaredScale() throws IOException {
        write(
                "fixed_len_byte_array(7) v (DECIMAL(15,4))",
                "DECIMAL(15,2)",
                row -> Fixture.fixed(row - 100, 7));
        assertThat(kept(call(">=", v(), integer(1)))).isEqualTo("2");
        assertThat(kept(call("<", v(), decimal("-0.005")))).isEqualTo("0");
        assertThat(kept(call("=", v(), decimal("0.995")))).isEmpty();
    }

    @Test
    void distrustsValuesThatFlinkReinterprets() throws IOException {
        write("int32 v (UINT_32)", "INT", row -> row == 150 ? -1 : row);
        assertThat(kept(call("<", v(), integer(0)))).isEqualTo("1");
        write("int32 v", "TINYINT", row -> row);
        assertThat(kept(call("<", v(), integer(0)))).isEqualTo("1 2");
        write(
                "fixed_len_byte_array(7) v (DECIMAL(15,0))",
                "DECIMAL(5,0)",
                row -> Fixture.fixed(1L << 40, 7));
        assertThat(kept(call("=", v(), integer(0)))).isEqualTo("0 1 2");
    }

    @Test
    void allowsForNanAndRounding() throws IOException {
        write("double v", "DOUBLE", row -> row == 150 ? Double.NaN : row < 100 ? -0.0 : 5.0);
        assertThat(kept(call(">", v(), integer(100)))).isEqualTo("1");
        assertThat(kept(call(">", v(), decimal("100.0")))).isEqualTo("0 1 2");
        assertThat(kept(call("<", v(), decimal("0.0")))).isEqualTo("0 1");
        assertThat(kept(call("<>", v(), integer(5)))).isEqualTo("0 1 2");
        write("int32 v", "INT", row -> row < 100 ? 16_777_217 : 0);
        assertThat(kept(call("=", v(), new Literal(16_777_216.0, new FloatType())))).isEqualTo("0");
    }

    @Test
    void comparesTextOnlyWithAscii() throws IOException {
        write(
                "binary v (STRING)",
                "STRING",
                row -> List.of("apple", "\u00e9clair", "zoo").get(row / 100));
        assertThat(kept(call(">", v(), new Literal("zoo", VarCharType.STRING_TYPE))))
                .isEqualTo("1");
        assertThat(kept(call("=", v(), new Literal("apple", VarCharType.STRING_TYPE))))
                .isEqualTo("0");
        assertThat(kept(call(">", v(), new Literal("\uff5a", VarCharType.STRING_TYPE))))
                .isEqualTo("0 1 2");
    }

    @Test
    void comparesDatesOnlyWithDates() throws IOException {
        write("int32 v (DATE)", "DATE", row -> row - 100);
        assertThat(kept(call("<", v(), new Literal(0L, new DateType())))).isEqualTo("0");
        assertThat(kept(call("<", v(), new Literal(BigInteger.ONE, new TimestampType()))))
                .isEqualTo("0 1 2");
    }

    @Test
    void allowsForAnyTimeZone() throws IOException {
        write(
                "int64 v (TIMESTAMP(MILLIS,true))",
                "TIMESTAMP(3)",
                row -> Duration.ofHours(row).toMillis());
        Literal hour90 =
                new Literal(
                        BigInteger.valueOf(Duration.ofHours(90).toNanos()), new TimestampType());
        assertThat(kept(call("<", v(), hour90), true)).isEqualTo("0");
        assertThat(kept(call("<", v(), hour90), false)).isEqualTo("0 1");
    }

    @ParameterizedTest
    @CsvSource({
        "parquet-cpp version 1.5.1-SNAPSHOT, 0 1 2",
        "parquet-cpp-arrow version 4.0.1, 0 1 2",
        "parquet-cpp-arrow version 11.0.0, 0 1 2",
        "parquet-cpp-arrow version 12.0.0, ''"
    })
    void distrustsTheStringStatisticsOfOldArrowWriters(String writer, String expected)
            throws IOException {
        write("binary v (STRING)", "STRING", row -> "a");
        Fixture.editFooter(folder.resolve("a"), footer -> footer.setCreated_by(writer));

        assertThat(kept(call("IS NULL", v()))).isEqualTo(expected);
        assertThat(kept(call("=", v(), new Literal("z", VarCharType.STRING_TYPE))))
                .isEqualTo(expected);
    }

    /** Writes three row groups. */
    private void write(String field, String declared, IntFunction<Object> values)
            throws IOException {
        folder = Files.createTempDirectory(folder, "table");
        new Fixture("optional " + field + ";")
                .write(
                        folder.resolve("a"),
                        3 * Fixture.GROUP_ROWS,
                        row -> Collections.singletonList(values.apply(row)));
        columns = Fixture.columns("v " + declared);
    }

    private String kept(Expression condition) {
        return kept(condition, false);
    }

    private String kept(Expression condition, boolean utcTimestamps) {
        return new ParquetScan(
                        Fixture.table(folder),
                        columns,
                        new RowGroupFilter(columns, List.of(condition)),
                        utcTimestamps)
                .listParts().stream()
                        .map(part -> String.valueOf(part.firstBlock()))
                        .collect(Collectors.joining(" "));
    }

    private Expression v() {
        return new Expression.ColumnReference(0, columns.get(0).type());
    }

    private static Expression call(String function, Expression... arguments) {
        return new Expression.Call(function, List.of(arguments), new BooleanType());
    }

    private static Literal integer(long value) {
        return new Literal(value, new BigIntType());
    }

    private static Literal decimal(String text) {
        BigDecimal value = new BigDecimal(text);
        return new Literal(value.unscaledValue(), new DecimalType(10, value.scale()));
    }
}
