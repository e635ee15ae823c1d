package io.flinkgpu.compat;

import static org.apache.flink.table.types.logical.utils.LogicalTypeChecks.getLength;
import static org.apache.flink.table.types.logical.utils.LogicalTypeChecks.getPrecision;
import static org.apache.flink.table.types.logical.utils.LogicalTypeChecks.hasNested;

import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.VarCharType;
import org.apache.flink.table.types.logical.utils.LogicalTypeCasts;

/**
 * Lists where an older Flink answers differently from the newest, whose behaviour the kernels,
 * steps and readers reproduce. There the plugin leaves the work to Flink's own code.
 *
 * <p>Each method gives the difference in words, or nothing if the running Flink has none. A change
 * that came with a patch release counts from the next minor version on.
 */
@Internal
public final class ChangedAnswers {
    private static final Set<String> NEWER_CSV_OPTIONS =
            Set.of(
                    "csv.trim-spaces",
                    "csv.ignore-trailing-unmappable",
                    "csv.allow-trailing-comma",
                    "csv.fail-on-missing-columns",
                    "csv.empty-string-as-null");
    private static final String CSV_IGNORES_ERRORS = "csv.ignore-parse-errors";
    private static final int MILLISECOND_DIGITS = 3;

    private ChangedAnswers() {}

    /** A cast that the query has written. */
    public static Optional<String> ofCast(LogicalType from, LogicalType to) {
        return before(
                        "2.3",
                        hasNested(to, type -> type.is(LogicalTypeRoot.TIME_WITHOUT_TIME_ZONE)),
                        "a cast to TIME follows other rules")
                .or(() -> ofWidening(from, to));
    }

    /**
     * A cast to a type that holds all values of the other, as CASE applies to its branches. A value
     * from a file may be longer than its type says.
     */
    public static Optional<String> ofWidening(LogicalType from, LogicalType to) {
        return before("2.2", rebuildsPart(from, to), "every cast trims text and rebuilds maps");
    }

    private static boolean rebuildsPart(LogicalType from, LogicalType to) {
        boolean widens = LogicalTypeCasts.supportsAvoidingCast(from.copy(true), to.copy(true));
        if (to.is(LogicalTypeFamily.CHARACTER_STRING)) {
            return widens && getLength(to) != VarCharType.MAX_LENGTH;
        }
        return !to.getChildren().isEmpty()
                && hasNested(
                        to,
                        part ->
                                part.isAnyOf(LogicalTypeRoot.MAP, LogicalTypeRoot.MULTISET)
                                        || part.is(LogicalTypeFamily.CHARACTER_STRING)
                                                && getLength(part) != VarCharType.MAX_LENGTH);
    }

    /** The constructor {@code MAP[...]}. */
    public static Optional<String> ofNewMap(int entries) {
        return before("2.2", entries > 1, "a new map may not keep the order of its entries");
    }

    public static Optional<String> ofLike(String pattern, boolean hasEscape) {
        return before("2.3", hasEscape, "LIKE with ESCAPE follows other rules")
                .or(() -> before("2.3", pattern.isEmpty(), "LIKE '' may match any text"));
    }

    /** TO_TIMESTAMP_LTZ of a number. */
    public static Optional<String> ofEpoch(int precision) {
        return before(
                "2.3",
                precision != 0 && precision != MILLISECOND_DIGITS,
                "TO_TIMESTAMP_LTZ takes only the precisions 0 and 3");
    }

    /** TUMBLE, HOP or CUMULATE as a table function over timestamps of this type. */
    public static Optional<String> ofWindowTime(LogicalType time) {
        return before(
                "2.3",
                getPrecision(time) > MILLISECOND_DIGITS,
                "a window reads every timestamp as a TIMESTAMP(3)");
    }

    /** A table of CSV files with these options. */
    public static Optional<String> ofCsv(Map<String, String> options) {
        return before(
                        "2.3",
                        "false".equalsIgnoreCase(options.get(CSV_IGNORES_ERRORS)),
                        "'" + CSV_IGNORES_ERRORS + "' may count as on whenever it is set")
                .or(
                        () ->
                                options.keySet().stream()
                                        .filter(NEWER_CSV_OPTIONS::contains)
                                        .min(String::compareTo)
                                        .flatMap(
                                                key ->
                                                        before(
                                                                "2.3",
                                                                true,
                                                                "'" + key + "' may be ignored")));
    }

    /** A column of Parquet or ORC files. */
    public static Optional<String> ofColumn(LogicalType column) {
        return before(
                "2.3",
                hasNested(column, ChangedAnswers::isCollectionOfBytes),
                "binary strings in an array or a map may be cut short");
    }

    private static boolean isCollectionOfBytes(LogicalType type) {
        return type.isAnyOf(LogicalTypeRoot.ARRAY, LogicalTypeRoot.MAP, LogicalTypeRoot.MULTISET)
                && type.getChildren().stream()
                        .anyMatch(part -> part.is(LogicalTypeFamily.BINARY_STRING));
    }

    private static Optional<String> before(String version, boolean applies, String difference) {
        return applies && SupportedFlink.isBefore(version)
                ? Optional.of("before Flink " + version + ", " + difference)
                : Optional.empty();
    }
}
