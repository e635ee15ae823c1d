package io.flinkgpu.formats.text.syntax;

import java.io.Serializable;
import java.nio.charset.StandardCharsets;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringEscapeUtils;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/** The options of a text format that decide how its bytes are read. */
@Internal
public sealed interface TextFormat extends Serializable {
    /** Stands for a character that a table does not use. */
    char NONE = 0;

    /**
     * @param name {@code csv} or {@code json}
     * @param options the format's, without their prefix
     */
    static TextFormat of(String name, Map<String, String> options) {
        Predicate<String> on = key -> Boolean.parseBoolean(options.get(key));
        if (name.equals("json")) {
            return new Json(
                    "ISO-8601".equals(options.get("timestamp-format.standard")) ? 'T' : ' ',
                    on.test("fail-on-missing-field"),
                    Boolean.parseBoolean(
                            options.getOrDefault("decode.json-parser.enabled", "true")));
        }
        return new Csv(
                StringEscapeUtils.unescapeJava(options.getOrDefault("field-delimiter", ","))
                        .charAt(0),
                on.test("disable-quote-character")
                        ? NONE
                        : options.getOrDefault("quote-character", "\"").charAt(0),
                options.getOrDefault("escape-character", String.valueOf(NONE)).charAt(0),
                options.get("null-literal"),
                on.test("allow-comments"),
                on.test("trim-spaces"),
                Boolean.parseBoolean(options.getOrDefault("allow-trailing-comma", "true")),
                on.test("empty-string-as-null"),
                on.test("ignore-parse-errors"));
    }

    /** What stands between a timestamp's date and its time. */
    char timeSeparator();

    /** Why no file of a table with these parsed columns can be checked, if so. */
    Optional<String> fallbackReason(List<RowType.RowField> parsed);

    /** A row may span lines, so a file is read from its start by one task. */
    record Csv(
            char delimiter,
            char quote,
            char escape,
            @Nullable String nullLiteral,
            boolean comments,
            boolean trims,
            boolean trailingDelimiter,
            boolean emptyIsNull,
            boolean ignoresErrors)
            implements TextFormat {
        @Override
        public char timeSeparator() {
            return ' ';
        }

        /** Whether an empty cell of this type is NULL. Flink takes an empty boolean for FALSE. */
        public boolean readsEmptyAsNull(LogicalType type) {
            return emptyIsNull
                    || (ignoresErrors
                            && !type.is(LogicalTypeFamily.CHARACTER_STRING)
                            && !type.is(LogicalTypeRoot.BOOLEAN));
        }

        @Override
        public Optional<String> fallbackReason(List<RowType.RowField> parsed) {
            boolean usual =
                    (delimiter == '\t' || isVisible(delimiter))
                            && delimiter != quote
                            && delimiter != escape
                            && (quote == NONE || (isVisible(quote) && quote != escape))
                            && (escape == NONE || isVisible(escape));
            if (!usual) {
                return Optional.of(
                        "the delimiter, quote and escape are not distinct, visible ASCII characters");
            }
            // Flink takes a date through the JVM's zone, and some zones have left out a day.
            ZoneId zone = ZoneId.systemDefault();
            return parsed.stream().anyMatch(field -> field.getType().is(LogicalTypeRoot.DATE))
                            && zone.getRules().getTransitions().stream()
                                    .anyMatch(change -> change.getDuration().toHours() >= 23)
                    ? Optional.of("the JVM's time zone, " + zone + ", lacks a date")
                    : Optional.empty();
        }

        private static boolean isVisible(char character) {
            return character > ' ' && character <= '~';
        }
    }

    /** Every line stands alone, so tasks share a file. */
    record Json(char timeSeparator, boolean needsEveryField, boolean streams)
            implements TextFormat {
        /** The JSON reader numbers the columns in two bytes. */
        private static final int MAX_COLUMNS = Short.MAX_VALUE;

        @Override
        public Optional<String> fallbackReason(List<RowType.RowField> parsed) {
            if (!streams) {
                return Optional.of("'json.decode.json-parser.enabled' is off");
            }
            if (parsed.size() > MAX_COLUMNS) {
                return Optional.of("over " + MAX_COLUMNS + " columns are read");
            }
            return names(new RowType(parsed))
                    .filter(
                            name ->
                                    !StandardCharsets.US_ASCII.newEncoder().canEncode(name)
                                            || name.contains("\\"))
                    .findFirst()
                    .map(name -> "the name of the field " + name + " is not plain ASCII");
        }

        private static Stream<String> names(LogicalType type) {
            return Stream.concat(
                    type instanceof RowType row ? row.getFieldNames().stream() : Stream.empty(),
                    type.getChildren().stream().flatMap(Json::names));
        }
    }
}
