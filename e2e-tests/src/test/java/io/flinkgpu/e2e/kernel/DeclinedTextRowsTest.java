package io.flinkgpu.e2e.kernel;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.batch.Column;
import io.flinkgpu.runtime.batch.Scope;
import io.flinkgpu.runtime.batch.row.BatchRow;
import io.flinkgpu.runtime.batch.row.BatchWriter;
import io.flinkgpu.runtime.engine.Engine;
import io.flinkgpu.runtime.engine.KernelResult;
import io.flinkgpu.runtime.expression.Expression;
import io.flinkgpu.runtime.testing.TestContext;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.table.api.JsonValueOnEmptyOrError;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.runtime.functions.SqlJsonUtils;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Text kernels decline only the rows that they must, and give Java's answer for the others. */
@Tag("gpu")
class DeclinedTextRowsTest {
    private static final int MANY = 1_000_000;

    private TestContext device;

    @BeforeEach
    void open() {
        TestContext.assumeGpu();
        device = TestContext.cudf();
    }

    @AfterEach
    void close() {
        if (device != null) {
            device.close();
        }
    }

    /** cuDF has other code for texts of over 64 bytes. */
    @ParameterizedTest
    @CsvSource({"en, 1", "en, 70", "tr, 1", "lt, 1"})
    void everyCharacterHasTheCaseOfThisJvm(String language, int length) {
        List<String> texts =
                IntStream.range(0, 0x20000)
                        .filter(code -> code < 0xD800 || code > 0xDFFF)
                        .mapToObj(code -> "J".repeat(length) + Character.toString(code) + "j")
                        .toList();
        Locale before = Locale.getDefault();
        Locale.setDefault(Locale.forLanguageTag(language));
        try {
            List<String> declined = new ArrayList<>();
            declined.addAll(
                    compare("UPPER(text)", texts, text -> text.toUpperCase(Locale.getDefault())));
            declined.addAll(
                    compare("LOWER(text)", texts, text -> text.toLowerCase(Locale.getDefault())));
            assertThat(declined.size()).isBetween(1, 8000);
            assertThat(
                            declined.stream()
                                    .filter(text -> text.matches(".*[ßİıéÜñЖжαςΩ伟\uD83D\uDE00].*")))
                    .hasSize(language.equals("tr") ? 1 : 0);
        } finally {
            Locale.setDefault(before);
        }
    }

    @Test
    void onlyTheRowsThatAreNotUtf8AreDeclined() {
        Random random = new Random(1);
        byte[] alphabet = HexFormat.of().parseHex("41808f909fa0bfc0c2dfe0e1edeff0f1f4f5ff80a0");
        List<byte[]> rows = new ArrayList<>();
        for (int i = 0; i < 200_000; i++) {
            byte[] row = new byte[random.nextInt(6)];
            IntStream.range(0, row.length)
                    .forEach(at -> row[at] = alphabet[random.nextInt(alphabet.length)]);
            rows.add(row);
        }
        Outcome outcome = evaluate(kernels("CHAR_LENGTH(text)"), rows);

        assertThat(outcome.declined()).isTrue();
        assertThat(
                        IntStream.range(0, rows.size())
                                .filter(
                                        i ->
                                                outcome.values().get(i).equals("true")
                                                        == Arrays.equals(
                                                                rows.get(i),
                                                                new String(rows.get(i), UTF_8)
                                                                        .getBytes(UTF_8)))
                                .mapToObj(i -> HexFormat.of().formatHex(rows.get(i)))
                                .limit(10))
                .isEmpty();
    }

    @Test
    void onlyTextsWithTwoOrdersAreDeclined() {
        List<String> texts = List.of("é", "伟", "\uD83D\uDE01", "\uFB00", "", "a\uFFFD");

        assertThat(
                        compare(
                                "text < '\uD83D\uDE00'",
                                texts,
                                text -> text.compareTo("\uD83D\uDE00") < 0))
                .containsExactlyInAnyOrder("\uFB00", "a\uFFFD");
    }

    @Test
    void oneMalformedDocumentLeavesTheOthersAlone() {
        List<String> malformed =
                List.of(
                        "{\"a\":\"x",
                        "{\"a\":[1}",
                        "[[",
                        "{\"a\":1}}",
                        "{\"a\":\"\\x\"}",
                        "{\"a\":\"\\uD83D\"}");
        List<String> texts = new ArrayList<>();
        for (String text : malformed) {
            texts.addAll(
                    List.of(
                            text,
                            "a \"nail",
                            "]",
                            "{\"a\":\"\\u00e9\\uD83D\\uDE00\\u4f1f\\u0001\\\\u0041\"}",
                            "{\"a\":2}"));
        }

        assertThat(compare("JSON_VALUE(text, '$.a')", texts, text -> jsonValue(text, "$.a")))
                .containsExactlyInAnyOrderElementsOf(malformed);
    }

    /** Whatever is not declined is judged as Flink's parser judges it. */
    @Test
    void anyRunOfTokensIsJsonOnlyIfItIsForFlink() {
        Random random = new Random(1);
        List<String> pieces =
                List.of(
                        "{", "}", "[", "]", ",", ":", "\"a\"", "\"a\":", "1", "null", " ", "\"",
                        "\\", "{\"a\":", "[1,");
        List<String> texts =
                Stream.generate(
                                () ->
                                        random.ints(1 + random.nextInt(7), 0, pieces.size())
                                                .mapToObj(pieces::get)
                                                .collect(Collectors.joining()))
                        .limit(300_000)
                        .distinct()
                        .toList();

        assertThat(compare("text IS JSON", texts, SqlJsonUtils::isJsonValue))
                .doesNotContain("[1,1]", "{\"a\":{}}", "[[]]", "{\"a\":[1,null]}");
    }

    @Test
    void readsManyDocuments() {
        List<String> texts =
                IntStream.range(0, MANY)
                        .mapToObj(
                                i ->
                                        "{\"campaign\":\"c"
                                                + i % 300
                                                + "\",\"position\":"
                                                + i % 40
                                                + ",\"page\":{\"lang\":\""
                                                + i
                                                + "\",\"dark\":true}}")
                        .toList();

        assertThat(
                        compare(
                                "JSON_VALUE(text, '$.page.lang')",
                                texts,
                                text ->
                                        text.substring(
                                                text.indexOf("lang") + 7,
                                                text.indexOf("dark") - 3)))
                .isEmpty();
    }

    private static @Nullable Object jsonValue(String text, String path) {
        return SqlJsonUtils.jsonValue(
                text, path, JsonValueOnEmptyOrError.NULL, null, JsonValueOnEmptyOrError.NULL, null);
    }

    private static Expression kernels(String sql) {
        return requireNonNull(
                SqlExpressions.compile(
                                new KernelCase(List.of(), sql, "UTC", KernelCase.Declines.EDGES))
                        .kernels());
    }

    /** Takes out the declined texts until the others are answered, and returns those taken out. */
    private List<String> compare(
            String sql, List<String> texts, Function<String, @Nullable Object> expected) {
        Expression kernels = kernels(sql);
        List<String> declined = new ArrayList<>();
        List<String> rest = texts;
        while (true) {
            Outcome outcome =
                    evaluate(kernels, rest.stream().map(text -> text.getBytes(UTF_8)).toList());
            List<String> kept = new ArrayList<>();
            for (int i = 0; i < rest.size(); i++) {
                String text = rest.get(i);
                String value = outcome.values().get(i);
                if (outcome.declined()) {
                    (value.equals("true") ? declined : kept).add(text);
                } else if (!value.equals(String.valueOf(expected.apply(text)))) {
                    kept.add(text + " gives " + value + " for " + expected.apply(text));
                }
            }
            if (!outcome.declined()) {
                assertThat(kept.stream().limit(20)).as(sql).isEmpty();
                return declined;
            }
            assertThat(kept.size()).as("the rows that %s keeps", sql).isBetween(1, rest.size() - 1);
            rest = kept;
        }
    }

    /**
     * @param values the answers, or whether each row is declined
     */
    private record Outcome(boolean declined, List<String> values) {}

    private Outcome evaluate(Expression kernels, List<byte[]> texts) {
        Engine engine = device.engine();
        try (Scope scope = new Scope()) {
            BatchWriter writer =
                    scope.own(new BatchWriter(List.of(Input.TEXT.type), engine.hostAllocator()));
            texts.forEach(text -> writer.write(GenericRowData.of(StringData.fromBytes(text))));
            Batch batch = scope.own(engine.upload(scope.own(writer.take())));
            KernelResult result = engine.evaluateAll(List.of(kernels), batch).get(0);
            assertThat(result).isNotInstanceOf(KernelResult.DeclinedBatch.class);
            Column column =
                    result instanceof KernelResult.Values values
                            ? values.column()
                            : ((KernelResult.DeclinedRows) result).mask();
            BatchRow row = new BatchRow(scope.own(engine.download(scope.own(Batch.of(column)))));
            RowData.FieldGetter getter = RowData.createFieldGetter(column.type().copy(true), 0);
            List<String> values = new ArrayList<>();
            for (int i = 0; i < texts.size(); i++) {
                row.moveTo(i);
                values.add(String.valueOf(getter.getFieldOrNull(row)));
            }
            return new Outcome(result instanceof KernelResult.DeclinedRows, values);
        }
    }
}
