package io.flinkgpu.cli.compare.rows;

import static io.flinkgpu.cli.compare.rows.ColumnCheck.APPROXIMATE;
import static io.flinkgpu.cli.compare.rows.ColumnCheck.EXACT;
import static io.flinkgpu.cli.compare.rows.ColumnCheck.NONE;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.apache.flink.table.data.GenericArrayData;
import org.apache.flink.table.data.GenericMapData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.utils.LogicalTypeParser;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RowComparisonTest {
    @TempDir Path folder;

    @Test
    void countsTheRowsWithoutAPartnerThroughSeveralRoundsOfMerging() throws IOException {
        Random random = new Random(Long.getLong("flinkgpu.test.seed", 23));
        String type = "ROW<n INT, s STRING>";
        for (int round = 0; round < 20; round++) {
            List<RowData> expected =
                    Stream.generate(() -> randomRow(random)).limit(random.nextInt(600)).toList();
            List<RowData> actual = new ArrayList<>(expected);
            Collections.shuffle(actual, random);
            actual.subList(0, Math.min(actual.size(), random.nextInt(3))).clear();
            Stream.generate(() -> randomRow(random)).limit(random.nextInt(3)).forEach(actual::add);
            List<RowData> onlyActual = new ArrayList<>(actual);
            List<RowData> onlyExpected = new ArrayList<>(expected);
            onlyExpected.removeIf(onlyActual::remove);

            // Three keys fill the memory.
            Difference found =
                    new RowComparison(List.of(EXACT, EXACT), List.of(), 300)
                            .difference(file(type, actual), file(type, expected));

            assertThat(found.onlyActual()).isEqualTo(onlyActual.size());
            assertThat(found.onlyExpected()).isEqualTo(onlyExpected.size());
            assertThat(found.examples())
                    .filteredOn(Difference.Example::actual)
                    .extracting(example -> example.row().getInt(0))
                    .containsExactlyInAnyOrderElementsOf(
                            onlyActual.stream().map(row -> row.getInt(0)).toList());
        }
        assertThat(folder.toFile().list()).allMatch(name -> name.startsWith("rows"));
    }

    @Test
    void onlyAnApproximateColumnMayDifferAndOnlyInItsLastDigits() throws IOException {
        assertThat(agree("DOUBLE", APPROXIMATE, 1.000000001, 1.0)).isTrue();
        assertThat(agree("DOUBLE", APPROXIMATE, 1.0000001, 1.0)).isFalse();
        assertThat(agree("FLOAT", APPROXIMATE, Math.nextUp(1f), 1f)).isTrue();
        assertThat(agree("FLOAT", APPROXIMATE, 1.00001f, 1f)).isFalse();
        assertThat(agree("DOUBLE", APPROXIMATE, null, 0.0)).isFalse();
        assertThat(agree("DOUBLE", APPROXIMATE, Double.NaN, 1.0)).isFalse();
        assertThat(agree("BIGINT", APPROXIMATE, Long.MAX_VALUE - 1, Long.MAX_VALUE)).isFalse();
        assertThat(agree("DOUBLE", EXACT, Math.nextUp(1.0), 1.0)).isFalse();
        assertThat(agree("DOUBLE", EXACT, -0.0, 0.0)).isFalse();
        assertThat(agree("DOUBLE", EXACT, Double.longBitsToDouble(-1), Double.NaN)).isTrue();
        assertThat(agree("DOUBLE", NONE, 2.0, 1.0)).isTrue();
    }

    @Test
    void aMapHasNoOrderButAnArrayHas() throws IOException {
        assertThat(agree("MAP<INT, INT>", EXACT, map(1, 10, 2, 20), map(2, 20, 1, 10))).isTrue();
        assertThat(agree("MAP<INT, INT>", EXACT, map(1, 10, 2, 20), map(1, 20, 2, 10))).isFalse();
        assertThat(agree("ARRAY<INT>", EXACT, array(1, null), array(1, null))).isTrue();
        assertThat(agree("ARRAY<INT>", EXACT, array(1, 2), array(2, 1))).isFalse();
        assertThat(agree("ARRAY<INT>", EXACT, array(), null)).isFalse();
        assertThat(
                        agree(
                                "ROW<a ARRAY<INT>, b ARRAY<INT>>",
                                EXACT,
                                GenericRowData.of(array(1), array()),
                                GenericRowData.of(array(), array(1))))
                .isFalse();
    }

    @Test
    void rowsMayChangePlacesOnlyIfTheyTieOnTheOrderColumns() throws IOException {
        String type = "ROW<k INT, v INT>";
        RowData a = GenericRowData.of(1, 7);
        RowData b = GenericRowData.of(2, 8);
        RowData c = GenericRowData.of(2, 9);
        RowData d = GenericRowData.of(3, 9);
        RowComparison byKey = new RowComparison(List.of(EXACT, EXACT), List.of(0));
        RowFile expected = file(type, List.of(a, b, c, d));

        assertThat(byKey.difference(file(type, List.of(a, c, b, d)), expected).isNone()).isTrue();
        assertThat(byKey.difference(file(type, List.of(a, b, d, c)), expected).firstMisplaced())
                .hasValue(2);
    }

    private boolean agree(
            String column, ColumnCheck check, @Nullable Object actual, @Nullable Object expected)
            throws IOException {
        String type = "ROW<c " + column + ">";
        return new RowComparison(List.of(check), List.of())
                .difference(
                        file(type, List.of(GenericRowData.of(actual))),
                        file(type, List.of(GenericRowData.of(expected))))
                .isNone();
    }

    private RowFile file(String type, List<RowData> rows) throws IOException {
        return RowFile.write(
                rows.iterator(),
                (RowType) LogicalTypeParser.parse(type, getClass().getClassLoader()),
                folder);
    }

    private static RowData randomRow(Random random) {
        return GenericRowData.of(
                random.nextInt(40) - 20,
                random.nextInt(4) == 0
                        ? null
                        : StringData.fromString("é".repeat(random.nextInt(6))));
    }

    private static GenericArrayData array(@Nullable Integer... elements) {
        return new GenericArrayData(Arrays.copyOf(elements, elements.length));
    }

    private static GenericMapData map(int... keysAndValues) {
        Map<Integer, Integer> entries = new LinkedHashMap<>();
        for (int i = 0; i < keysAndValues.length; i += 2) {
            entries.put(keysAndValues[i], keysAndValues[i + 1]);
        }
        return new GenericMapData(entries);
    }
}
