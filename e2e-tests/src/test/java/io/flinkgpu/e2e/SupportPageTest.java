package io.flinkgpu.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinkgpu.e2e.harness.Golden;
import io.flinkgpu.e2e.kernel.KernelCase;
import io.flinkgpu.planner.rule.Rule;
import io.flinkgpu.planner.rule.Rules;
import io.flinkgpu.runtime.batch.PhysicalType;
import io.flinkgpu.runtime.kernel.Signature;
import io.flinkgpu.runtime.kernel.Signatures;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.calcite.sql.SqlFunction;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.SqlTableFunction;
import org.apache.flink.table.functions.BuiltInFunctionDefinition;
import org.apache.flink.table.functions.BuiltInFunctionDefinitions;
import org.apache.flink.table.functions.FunctionKind;
import org.apache.flink.table.planner.functions.sql.FlinkSqlOperatorTable;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.utils.LogicalTypeParser;
import org.junit.jupiter.api.Test;

/** The support page is generated from the rules, the column types and the signature tables. */
class SupportPageTest {
    private static final String PAGE =
            """
            # What runs on the GPU

            This page is generated from the code. Whatever is not on the GPU still gives Flink's answer, and `EXPLAIN` says why it is not.

            ## Operators

            | name in `table.gpu.disabled` | Flink's node | stays on Flink when |
            | --- | --- | --- |
            %s
            Any operator stays if it has a [nested key that the engines cannot compare](architecture.md#nested-types), if only Flink's gives the [row order](architecture.md#row-order), the [choice among ties](architecture.md#ties) or the [finer digits](architecture.md#finer-digits) that an answer shows, or if `table.gpu.placement` finds that it would not repay its conversions.
            Exchanges, and the sorts that Flink planned for an operator, go where the operator goes. Every other node stays on Flink.

            ## Types

            | type | held as | kernels, keys and ordering |
            | --- | --- | --- |
            %s
            ## User-defined functions

            A scalar function runs on the host, [inside the GPU's stage](architecture.md#calls-without-a-kernel). One that is not deterministic, overrides `open` or `close`,
            or has fields other than constants gets Flink's life cycle and one call a row, in order; a join whose condition calls it stays on Flink.
            State that a function keeps in another class is not noticed.

            ## Built-in functions

            %d functions and operators have kernels, counting a second name such as `SUBSTR` with the first, and counting those that Flink rewrites into calls with kernels, such as `YEAR` and `NULLIF`:

            %s

            These have none: %s.
            Logarithms, exponentials and trigonometry are left out because CUDA's results may differ from Java's in the last place.

            Flink's code evaluates a call without a kernel on the host. The rest of the expression stays on the GPU.
            With `table.exec.legacy-cast-behaviour` no cast has a kernel.

            ### Kernels

            A kernel declines the rows that have one of the values in the last column, and Flink's code then evaluates the expression for them.
            `TRY_CAST`, `TO_DATE` without a format and `TO_TIMESTAMP` give NULL for empty text and for words such as `N/A` without declining.

            `KernelDifferentialTest` compares every kernel with Flink's generated code, and each has passed it on an H200.

            | function | takes | declines |
            | --- | --- | --- |
            %s
            - **Regular expressions** in the common subset have literals, `.`, classes without nesting or `&&`, `\\d`, `\\s`, `\\w` and their capitals outside classes, groups, alternatives that are not empty,
              greedy and lazy repetition of what cannot be empty, `^`, `$`, `\\A`, `\\z`, `\\Z`, `\\b` and a leading `(?i)` or `(?s)`. Look-around, back-references, possessive repetition, named groups and `\\p` are outside it.
            - **Nested values**: `FIELD` stands for `row.field` and `ITEM` for a subscript. `CASE`, `COALESCE` and `IS NULL` take them too.
            - **Numeric formats** have `yyyy`, `yy`, `MM`, `M`, `dd`, `d`, `HH`, `H`, `mm`, `m`, `ss`, `s`, a run of `S`, separators, `'T'` and `'Z'`. Those of fixed width have `yyyy`, `MM`, `dd` and leading two-digit fields of the time.
            - **A zone's table** runs from 1901 to 9999, and from year 0 for a fixed offset. It ends by 2037, or by 2100 on a newer Java, in the few zones, such as `Africa/Casablanca`, on whose later times Java's two time APIs disagree.
            """;

    /** Functions that the planner folds, or that only streaming jobs have. */
    private static final Pattern NOT_PER_ROW =
            Pattern.compile(
                    "E|PI|TYPEOF|CURRENT_DATABASE|.*(PROCTIME|ROWTIME|STREAMRECORD|WATERMARK).*");

    private static final String ROW_WISE =
            "it calls a function that is not deterministic or may keep state";

    /** A summary of each rule's {@link Rule#fallbackReason}. */
    private static final Map<String, String> FALLBACK_REASONS =
            Map.ofEntries(
                    Map.entry(
                            "scan",
                            "the table is not Arrow, or Parquet, ORC, CSV or JSON under the filesystem connector; it watches for new files; or its partitions are pruned at run time"),
                    Map.entry(
                            "sink",
                            "the table is not Arrow, or Parquet or ORC under the filesystem connector; the input differs from it in type; or a partition key is a float or nested"),
                    Map.entry("hand-off", ""),
                    Map.entry("values", ""),
                    Map.entry(
                            "calc",
                            "it calls an asynchronous function, `PROCTIME` or `CURRENT_WATERMARK`"),
                    Map.entry(
                            "aggregate",
                            "it calls anything but `COUNT`, `SUM`, `AVG`, `MIN`, `MAX`, `FIRST_VALUE`, `LAST_VALUE`, `LISTAGG`, `ARRAY_AGG`, `COLLECT`, `APPROX_COUNT_DISTINCT`, `PERCENTILE` with constant percentages, a variance or deviation, or a scalar subquery's `SINGLE_VALUE`; or Flink sorts to group by floats"),
                    Map.entry(
                            "join",
                            "its keys differ in type; Flink merges on floats, or because `table.exec.disabled-operators` lists `HashJoin`; or "
                                    + ROW_WISE),
                    Map.entry(
                            "sort", "it orders the partitions of an operator that stays on Flink"),
                    Map.entry("top-n", ""),
                    Map.entry("limit", ""),
                    Map.entry("union", "its inputs differ in type"),
                    Map.entry("expand", ""),
                    Map.entry("rank", "a key is a float"),
                    Map.entry(
                            "over",
                            "a partition key is a float, or an order key whose ties matter is a float or nested; a function has no reduction over frames; a `RANGE` offset is on anything but a date, time or decimal, or leaves out the current row and may meet NULL keys; or `LEAD` or `LAG` has a varying offset, or a default and may find NULL"),
                    Map.entry(
                            "window-function",
                            "its windows are sessions, or are over anything but `TIMESTAMP`"),
                    Map.entry(
                            "group-window",
                            "its windows are over anything but a `TIMESTAMP` of milliseconds or less; a key is a float; or a function has no reduction, or depends on the order of rows"),
                    Map.entry("correlate", "it calls an asynchronous function"));

    private static final List<String> TYPES =
            List.of(
                    "BOOLEAN",
                    "TINYINT",
                    "SMALLINT",
                    "INT",
                    "BIGINT",
                    "FLOAT",
                    "DOUBLE",
                    "DECIMAL(18, 2)",
                    "DECIMAL(38, 2)",
                    "CHAR(1)",
                    "STRING",
                    "BINARY(1)",
                    "BYTES",
                    "DATE",
                    "TIME(0)",
                    "TIMESTAMP(9)",
                    "TIMESTAMP_LTZ(9)",
                    "INTERVAL YEAR(2) TO MONTH",
                    "INTERVAL DAY(2) TO SECOND(3)",
                    "ARRAY<INT>",
                    "MAP<INT, INT>",
                    "MULTISET<INT>",
                    "ROW<a INT>",
                    "VARIANT",
                    "BITMAP");

    @Test
    void listsEveryOperatorTypeAndFunction() throws Exception {
        assertThat(FALLBACK_REASONS.keySet())
                .containsExactlyInAnyOrderElementsOf(Set.copyOf(Rules.names()));
        List<String> withKernels =
                KernelCase.all().stream()
                        .flatMap(sql -> sql.functions().stream())
                        .distinct()
                        .toList();

        Golden.check(
                Path.of("..", "docs", "support.md"),
                PAGE.formatted(
                        table(
                                Rules.all(),
                                rule ->
                                        List.of(
                                                code(rule.name()),
                                                code(
                                                        rule.nodeClass()
                                                                .getSimpleName()
                                                                .replaceAll(
                                                                        "^BatchPhysical|Base$",
                                                                        "")),
                                                FALLBACK_REASONS.get(rule.name()))),
                        table(TYPES, SupportPageTest::describeType),
                        withKernels.size(),
                        list(withKernels.stream()),
                        list(withoutKernels(withKernels)),
                        table(
                                Signatures.all().stream()
                                        .map(Signature::form)
                                        .sorted(
                                                Comparator.comparing(
                                                        form -> form.functions().get(0)))
                                        .toList(),
                                form ->
                                        List.of(
                                                list(form.functions().stream()),
                                                form.takes(),
                                                String.join("; ", form.declines())))));
    }

    private static List<String> describeType(String name) {
        LogicalType type = LogicalTypeParser.parse(name, SupportPageTest.class.getClassLoader());
        return List.of(
                code(name),
                PhysicalType.isOpaque(type)
                        ? "Flink's serialized bytes"
                        : (type.is(LogicalTypeFamily.TIMESTAMP) ? "INT64 or " : "")
                                + PhysicalType.of(type).name(),
                PhysicalType.isOpaque(type)
                        ? "no: the values pass through, and only Flink's code reads them"
                        : PhysicalType.isMap(type) ? "only kernels" : "yes");
    }

    private static Stream<String> withoutKernels(List<String> withKernels) {
        Set<String> known = new HashSet<>(withKernels);
        Signatures.all().forEach(signature -> known.addAll(signature.form().functions()));
        Stream<String> operators =
                FlinkSqlOperatorTable.instance(true).getOperatorList().stream()
                        .filter(
                                operator ->
                                        operator instanceof SqlFunction
                                                && operator.getKind() == SqlKind.OTHER_FUNCTION
                                                && !(operator instanceof SqlTableFunction)
                                                && !operator.isAggregator()
                                                && !operator.isDynamicFunction())
                        .map(SqlOperator::getName);
        Stream<String> definitions =
                BuiltInFunctionDefinitions.getDefinitions().stream()
                        .filter(
                                function ->
                                        function.getKind() == FunctionKind.SCALAR
                                                && function.getRuntimeClass().isPresent()
                                                && !function.isInternal())
                        .map(BuiltInFunctionDefinition::getName);
        return Stream.concat(operators, definitions)
                .map(name -> name.toUpperCase(Locale.ROOT))
                .filter(name -> !known.contains(name) && !NOT_PER_ROW.matcher(name).matches())
                .distinct()
                .sorted();
    }

    private static <T> String table(List<T> rows, Function<T, List<String>> cells) {
        return rows.stream()
                .map(
                        row ->
                                cells.apply(row).stream()
                                        .map(cell -> cell.replace("|", "\\|"))
                                        .collect(Collectors.joining(" | ", "| ", " |\n")))
                .collect(Collectors.joining());
    }

    private static String list(Stream<String> names) {
        return names.map(SupportPageTest::code).collect(Collectors.joining(", "));
    }

    private static String code(String name) {
        return "`" + name + "`";
    }
}
