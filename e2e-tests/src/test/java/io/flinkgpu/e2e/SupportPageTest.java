package io.flinkgpu.e2e;

import static io.flinkgpu.e2e.harness.Markdown.code;
import static io.flinkgpu.e2e.harness.Markdown.codeList;
import static io.flinkgpu.e2e.harness.Markdown.table;
import static org.assertj.core.api.Assertions.assertThat;

import io.flinkgpu.e2e.harness.Golden;
import io.flinkgpu.e2e.kernel.KernelCase;
import io.flinkgpu.planner.rule.Rules;
import io.flinkgpu.runtime.batch.PhysicalType;
import io.flinkgpu.runtime.signature.Signature;
import io.flinkgpu.runtime.signature.Signatures;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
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

/** The manual lists every operator, and its lists of types and functions come from the code. */
class SupportPageTest {
    private static final Path SUPPORT = Path.of("../docs/support.md");
    private static final Path FUNCTIONS = Path.of("../docs/functions.md");

    /** A table's row that begins with a name in lower case, such as {@code top-n}. */
    private static final Pattern OPERATOR_ROW = Pattern.compile("(?m)^\\| `([a-z][a-z-]*)` \\|");

    /** Functions that the planner folds, or that only streaming jobs have. */
    private static final Pattern NOT_PER_ROW =
            Pattern.compile(
                    "E|PI|TYPEOF|CURRENT_DATABASE|.*(PROCTIME|ROWTIME|STREAMRECORD|WATERMARK).*");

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
    void hasARowForEveryOperator() throws IOException {
        assertThat(
                        OPERATOR_ROW
                                .matcher(Files.readString(SUPPORT))
                                .results()
                                .map(row -> row.group(1)))
                .as("the operators in %s", SUPPORT)
                .containsExactlyInAnyOrderElementsOf(Set.copyOf(Rules.names()));
    }

    @Test
    void listsEveryType() throws IOException {
        Golden.checkRegion(
                SUPPORT,
                "types",
                table(
                        List.of("type", "held as", "kernels, keys and ordering"),
                        TYPES.stream().map(SupportPageTest::describeType)));
    }

    @Test
    void listsTheFunctionsWithAndWithoutKernels() throws Exception {
        List<String> withKernels =
                KernelCase.all().stream()
                        .flatMap(sql -> sql.functions().stream())
                        .distinct()
                        .toList();

        Golden.checkRegion(FUNCTIONS, "function count", String.valueOf(withKernels.size()));
        Golden.checkRegion(FUNCTIONS, "with kernels", codeList(withKernels));
        Golden.checkRegion(
                FUNCTIONS, "without kernels", codeList(withoutKernels(withKernels).toList()));
    }

    @Test
    void listsWhatEveryKernelTakesAndDeclines() throws IOException {
        Golden.checkRegion(
                FUNCTIONS,
                "kernels",
                table(
                        List.of("function", "takes", "declines"),
                        Signatures.all().stream()
                                .map(Signature::form)
                                .sorted(Comparator.comparing(form -> form.functions().get(0)))
                                .map(
                                        form ->
                                                List.of(
                                                        codeList(form.functions()),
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
}
