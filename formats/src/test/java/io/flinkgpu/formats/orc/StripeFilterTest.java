package io.flinkgpu.formats.orc;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinkgpu.formats.fallback.FlinkFormatScan;
import io.flinkgpu.formats.scan.TestTables;
import io.flinkgpu.formats.time.DefaultZone;
import io.flinkgpu.runtime.expression.Expression;
import java.io.IOException;
import java.io.Serializable;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.file.Path;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.flink.table.types.logical.BooleanType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StripeFilterTest {
    private static final RowType TYPE =
            TestTables.rowType(
                    "i INT, d DATE, s STRING, m DECIMAL(20, 2), x DOUBLE, ts TIMESTAMP(9)");

    @TempDir static Path folder;

    /** Files 0 to 2 hold ten rows each, counting up. File 3 holds only NULLs. */
    @BeforeAll
    static void write() throws IOException {
        for (int file = 0; file < 4; file++) {
            List<List<Object>> rows =
                    IntStream.range(10 * file, 10 * file + 10)
                            .mapToObj(
                                    n ->
                                            n >= 30
                                                    ? Arrays.asList(new Object[6])
                                                    : List.<Object>of(
                                                            n,
                                                            LocalDate.ofEpochDay(n - 15),
                                                            "s" + (100 + n),
                                                            BigDecimal.valueOf(n - 15, 2),
                                                            (double) n,
                                                            LocalDate.ofEpochDay(n).atStartOfDay()))
                            .toList();
            TestTables.write(
                    folder.resolve(Integer.toString(file)), TYPE, TestTables.options("orc"), rows);
        }
    }

    @Test
    void keepsOnlyStripesThatMayPass() {
        assertThat(kept(TYPE, "=", 0, 10L)).containsExactly("1");
        assertThat(kept(TYPE, ">=", 0, 19L)).containsExactly("1", "2");
        assertThat(kept(TYPE, "<", 1, -5L)).containsExactly("0");
        assertThat(kept(TYPE, ">", 2, "s119")).containsExactly("2");
        assertThat(kept(TYPE, "<=", 3, BigInteger.valueOf(-5))).containsExactly("0", "1");
        assertThat(kept(TYPE, "IS NULL", 0, null)).containsExactly("3");
    }

    @Test
    void trustsNoBoundsOfFloatsOrOfConvertedColumns() {
        assertThat(kept(TYPE, ">", 4, 100.0)).containsExactly("0", "1", "2");
        assertThat(kept(TestTables.rowType("i TINYINT"), "IS NULL", 0, null))
                .containsExactly("0", "1", "2", "3");
    }

    @Test
    void skipsStripesByTheirTimestamps() {
        assertThat(kept(TYPE, "=", 5, nanoseconds(LocalDateTime.parse("1970-01-15T00:00"))))
                .containsExactly("1");
    }

    /** The times lie around those that the clocks of Apia skipped: all of 30 December 2011. */
    @ParameterizedTest
    @CsvSource({
        "Asia/Shanghai, America/New_York",
        "America/New_York, Pacific/Apia",
        "Pacific/Apia, Pacific/Apia",
        "Pacific/Kiritimati, Pacific/Apia"
    })
    void keepsTheStripeOfEachTimestampInAnyZone(String writer, String reader, @TempDir Path table)
            throws IOException {
        RowType type = TestTables.rowType("ts TIMESTAMP(9)");
        try (DefaultZone zone = new DefaultZone(writer)) {
            for (int file = 0; file < 40; file++) {
                LocalDateTime time =
                        LocalDateTime.parse("2011-12-28T23:59:59.999999999").plusHours(3L * file);
                TestTables.write(
                        table.resolve("part" + file),
                        type,
                        TestTables.options("orc"),
                        List.of(List.of(time)));
            }
            zone.set(reader);
            List<List<Object>> rows =
                    TestTables.stockRows(
                            TestTables.scan(table, type, List.of("ts"), TestTables.options("orc")));
            assertThat(rows)
                    .hasSize(40)
                    .allSatisfy(
                            row ->
                                    assertThat(
                                                    kept(
                                                            table,
                                                            type,
                                                            "=",
                                                            0,
                                                            nanoseconds(
                                                                    (LocalDateTime) row.get(0))))
                                            .contains((String) row.get(1))
                                            .hasSizeLessThan(30));
        }
    }

    private static BigInteger nanoseconds(LocalDateTime time) {
        return BigInteger.valueOf(ChronoUnit.NANOS.between(LocalDate.EPOCH.atStartOfDay(), time));
    }

    private static List<String> kept(
            RowType declared, String function, int column, Serializable literal) {
        return kept(folder, declared, function, column, literal);
    }

    private static List<String> kept(
            Path table, RowType declared, String function, int column, Serializable literal) {
        FlinkFormatScan stock =
                TestTables.scan(
                        table, declared, declared.getFieldNames(), TestTables.options("orc"));
        LogicalType type = declared.getTypeAt(column);
        Expression value = new Expression.ColumnReference(column, type);
        Expression filter =
                new Expression.Call(
                        function,
                        literal == null
                                ? List.of(value)
                                : List.of(value, new Expression.Literal(literal, type)),
                        new BooleanType());
        return new OrcScan(stock, Map.of(), new StripeFilter(stock.columns(), List.of(filter)))
                .listParts().stream().map(part -> part.file().path().getName()).toList();
    }
}
