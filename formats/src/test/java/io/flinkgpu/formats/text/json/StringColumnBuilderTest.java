package io.flinkgpu.formats.text.json;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinkgpu.formats.scan.TestTables;
import io.flinkgpu.formats.text.load.TextBlock;
import io.flinkgpu.formats.text.syntax.TextBytes;
import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.testing.TestBatches;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.flink.table.types.logical.RowType;
import org.junit.jupiter.api.Test;

/** The values of checked JSON lines come back as columns, whatever their blocks. */
class StringColumnBuilderTest {
    private static final RowType TYPE = TestTables.rowType("s STRING, never STRING");

    @Test
    void keepsValuesOfAlmostAMegabyte() {
        String value = "0123456789".repeat(100_000);
        assertThat(values(List.of(line(value) + line(value + "\\n"))))
                .containsExactly(value, value + "\n");
    }

    @Test
    void resolvesTheEscapeOfEveryCharacter() {
        List<String> characters =
                IntStream.rangeClosed(1, Character.MAX_CODE_POINT)
                        .filter(
                                point ->
                                        point < 0xd800
                                                || (point > 0xdfff && point < 0x10400)
                                                || point > 0x10fc00)
                        .mapToObj(Character::toString)
                        .toList();
        String lines =
                characters.stream()
                        .map(character -> line(escaped(character)))
                        .collect(Collectors.joining());
        assertThat(values(List.of(lines))).isEqualTo(characters);
    }

    @Test
    void blocksOfFewRowsShareBytesOfValidity() {
        Random random = new Random(1);
        List<String> blocks = new ArrayList<>();
        List<String> expected = new ArrayList<>();
        for (int block = 0; block < 5000; block++) {
            StringBuilder lines = new StringBuilder("\n");
            for (int rows = random.nextInt(25); rows > 0; rows--) {
                String value =
                        random.nextBoolean()
                                ? null
                                : String.valueOf(rows).repeat(random.nextInt(12));
                expected.add(value);
                lines.append(value == null ? "{}\n" : line(value));
            }
            blocks.add(lines.toString());
        }
        assertThat(values(blocks)).isEqualTo(expected);
    }

    private static String escaped(String text) {
        return text.chars()
                .mapToObj(unit -> "\\" + "u%04x".formatted(unit))
                .collect(Collectors.joining());
    }

    private static String line(String value) {
        return "{\"s\":\"" + value + "\"}\n";
    }

    /** Takes blocks of ASCII. */
    private static List<Object> values(List<String> blocks) {
        TextBytes text = Texts.padded(String.join("", blocks));
        JsonCheck check = Texts.jsonCheck(TYPE);
        List<TextBlock<Integer>> checked = new ArrayList<>();
        int from = 0;
        for (String block : blocks) {
            int to = from + block.length();
            JsonCheck.Verdict verdict = check.check(text, from, to);
            checked.add(
                    new TextBlock<>(
                            null,
                            from,
                            to,
                            verdict.rows(),
                            verdict.fallbackReason(),
                            verdict.columnSizes()));
            from = to;
        }
        StringColumnBuilder columns = new StringColumnBuilder(text, check.columns(), checked);
        try (BufferAllocator allocator = new RootAllocator();
                Batch cells = columns.build(allocator)) {
            assertThat(cells.byteSize()).isEqualTo(columns.byteSize());
            List<List<Object>> rows = TestBatches.hostRows(cells);
            assertThat(rows).allMatch(row -> row.get(1) == null);
            return rows.stream().map(row -> row.get(0)).toList();
        }
    }
}
