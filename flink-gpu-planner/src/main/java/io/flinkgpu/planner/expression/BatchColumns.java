package io.flinkgpu.planner.expression;

import static java.util.Objects.requireNonNull;

import io.flinkgpu.runtime.calc.MathLoops;
import io.flinkgpu.runtime.calc.Sha2Loops;
import io.flinkgpu.runtime.expression.AppendedColumns;
import io.flinkgpu.runtime.expression.CallPolicy;
import io.flinkgpu.runtime.expression.Expression;
import io.flinkgpu.runtime.expression.PlannedExpression;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.table.planner.calcite.FlinkTypeFactory;
import org.apache.flink.table.types.logical.LogicalType;

/**
 * Keeps track of a batch's columns while one node's expressions are compiled. It appends {@link
 * ComputedColumn}s in as few groups as their dependencies allow, since each group is a step or a
 * trip to the host.
 */
final class BatchColumns {
    private final ReadableConfig config;
    private final ClassLoader classLoader;

    /**
     * Knows no disabled functions, since {@link HostCallExtractor} has taken out the user's calls
     * of them.
     */
    private final KernelTranslator trees;

    /** For each position in the batch, the number by which expressions know its column. */
    private final List<Integer> numbers = new ArrayList<>();

    /** By number: the type of each column in the batch, and the type that Flink's code sees. */
    private final Map<Integer, LogicalType> types = new HashMap<>();

    private final Map<Integer, LogicalType> codeTypes = new HashMap<>();
    private final int inputWidth;

    BatchColumns(List<LogicalType> inputTypes, ReadableConfig config, ClassLoader classLoader) {
        this.config = config;
        this.classLoader = classLoader;
        this.trees = new KernelTranslator(Set.of(), config);
        this.inputWidth = inputTypes.size();
        inputTypes.forEach(type -> append(numbers.size(), type, type));
    }

    private void append(int number, LogicalType type, LogicalType codeType) {
        numbers.add(number);
        types.put(number, type);
        codeTypes.put(number, codeType);
    }

    /** Every column as it is. */
    List<PlannedExpression> copies() {
        return IntStream.range(0, numbers.size())
                .mapToObj(
                        i -> PlannedExpression.column(i, requireNonNull(types.get(numbers.get(i)))))
                .toList();
    }

    /**
     * Drops the columns that the expressions do not read, and gives the old positions of the
     * others.
     */
    int[] keepReadBy(List<RexNode> expressions) {
        List<Integer> kept =
                Arrays.stream(Columns.readBy(expressions))
                        .boxed()
                        .filter(numbers::contains)
                        .toList();
        int[] positions = kept.stream().mapToInt(numbers::indexOf).toArray();
        numbers.clear();
        numbers.addAll(kept);
        return positions;
    }

    /** Compiles an expression that has kernels, as an output of the node. */
    PlannedExpression output(RexNode expression) {
        Expression kernels = kernels(expression);
        if (kernels instanceof Expression.ColumnReference
                || kernels instanceof Expression.Literal) {
            return new PlannedExpression.Plain(kernels);
        }
        int[] read = Columns.readBy(List.of(expression));
        FlinkCodeGenerator code = codeOver(read);
        code.addOutput(Columns.renumber(expression, read));
        return new PlannedExpression.Calculated(
                kernels, code.generate(), positions(read), code.types().get(0));
    }

    /** Appends the columns, and gives the extensions that compute them. */
    List<AppendedColumns> extend(List<ComputedColumn> definitions) {
        List<ComputedColumn> pending = new ArrayList<>(definitions);
        List<AppendedColumns> extensions = new ArrayList<>();
        while (!pending.isEmpty()) {
            List<ComputedColumn> group = nextGroup(pending);
            extensions.add(group.get(0).calling() == null ? computed(group) : hostCall(group));
            pending.removeAll(group);
        }
        return extensions;
    }

    /**
     * Kernels go first, so that as many calls as possible are ready for one trip to the host. Calls
     * that heed their order all go together. Others go together if they are for the same rows.
     */
    private List<ComputedColumn> nextGroup(List<ComputedColumn> pending) {
        List<ComputedColumn> ready =
                pending.stream()
                        .filter(each -> each.calling() != CallPolicy.ONCE_IN_ORDER && isReady(each))
                        .toList();
        if (ready.isEmpty()) {
            return pending.stream()
                    .filter(each -> each.calling() == CallPolicy.ONCE_IN_ORDER)
                    .toList();
        }
        ComputedColumn first =
                ready.stream()
                        .filter(each -> each.calling() == null)
                        .findFirst()
                        .orElse(ready.get(0));
        return ready.stream()
                .filter(
                        each ->
                                each.calling() == first.calling()
                                        && Objects.equals(each.guard(), first.guard()))
                .toList();
    }

    private boolean isReady(ComputedColumn definition) {
        return Arrays.stream(Columns.readBy(definition.reads())).allMatch(numbers::contains);
    }

    private AppendedColumns computed(List<ComputedColumn> group) {
        List<PlannedExpression> columns = new ArrayList<>();
        for (ComputedColumn definition : group) {
            int[] read = Columns.readBy(definition.reads());
            FlinkCodeGenerator code = codeOver(read);
            LogicalType codeType =
                    code.addPart(Columns.renumber(definition.expression(), read), "true");
            LogicalType type = code.types().get(0);
            columns.add(
                    new PlannedExpression.Calculated(
                            kernels(definition.expression()),
                            code.generate(),
                            positions(read),
                            type));
            append(definition.column(), type, codeType);
        }
        return new AppendedColumns.Computed(columns);
    }

    /** A guard that all the calls share picks the rows to copy. Any other is tested on the host. */
    private AppendedColumns hostCall(List<ComputedColumn> group) {
        RexInputRef firstGuard = group.get(0).guard();
        RexInputRef shared =
                group.stream().allMatch(each -> Objects.equals(each.guard(), firstGuard))
                        ? firstGuard
                        : null;
        List<Integer> own = group.stream().map(ComputedColumn::column).toList();
        int[] read =
                Arrays.stream(
                                Columns.readBy(
                                        group.stream()
                                                .flatMap(
                                                        each ->
                                                                shared == null
                                                                        ? each.reads().stream()
                                                                        : Stream.of(
                                                                                each.expression()))
                                                .toList()))
                        .filter(number -> !own.contains(number))
                        .toArray();
        FlinkCodeGenerator code = codeOver(read);
        for (ComputedColumn definition : group) {
            RexInputRef guard = definition.guard();
            String test = "true";
            if (guard != null && shared == null) {
                test =
                        own.contains(guard.getIndex())
                                ? code.resultIsTrue(own.indexOf(guard.getIndex()))
                                : code.isTrue(Columns.renumber(guard, read));
            }
            append(
                    definition.column(),
                    FlinkTypeFactory.toLogicalType(definition.expression().getType()),
                    code.addPart(Columns.renumber(definition.expression(), read), test));
        }
        CallPolicy calling = requireNonNull(group.get(0).calling());
        return new AppendedColumns.HostCall(
                code.generate(),
                positions(read),
                shared == null ? null : numbers.indexOf(shared.getIndex()),
                code.types(),
                calling,
                calling == CallPolicy.ANY_THREAD ? loops(group, read) : List.of());
    }

    /** A loop for each of the calls, or none unless all have one. */
    private List<Expression.Call> loops(List<ComputedColumn> group, int[] read) {
        List<Expression.Call> loops =
                group.stream()
                        .map(each -> Columns.renumber(each.expression(), read))
                        .flatMap(expression -> flatCall(expression).stream())
                        .filter(call -> MathLoops.supports(call) || Sha2Loops.supports(call))
                        .toList();
        return loops.size() == group.size() ? loops : List.of();
    }

    /** The expression, if it is one call of columns and literals that are numbers or text. */
    private Optional<Expression.Call> flatCall(RexNode expression) {
        if (!(expression instanceof RexCall call)
                || call.isA(SqlKind.SEARCH)
                || !call.getOperands().stream()
                        .allMatch(
                                operand ->
                                        (SqlTypeUtil.isNumeric(operand.getType())
                                                        || SqlTypeUtil.isCharacter(
                                                                operand.getType()))
                                                && (operand instanceof RexInputRef
                                                        || operand instanceof RexLiteral))) {
            return Optional.empty();
        }
        return Optional.of(
                new Expression.Call(
                        call.getOperator().getName(),
                        call.getOperands().stream().map(this::translate).toList(),
                        FlinkTypeFactory.toLogicalType(call.getType())));
    }

    private FlinkCodeGenerator codeOver(int[] read) {
        return new FlinkCodeGenerator(
                Arrays.stream(read)
                        .mapToObj(number -> requireNonNull(codeTypes.get(number)))
                        .toList(),
                config,
                classLoader);
    }

    private int[] positions(int[] read) {
        return Arrays.stream(read).map(numbers::indexOf).toArray();
    }

    private Expression kernels(RexNode expression) {
        return placed(translate(expression));
    }

    private Expression translate(RexNode expression) {
        try {
            return trees.translate(expression);
        } catch (NoKernelException e) {
            throw new IllegalStateException(expression + " was left for the kernels", e);
        }
    }

    /** Turns the numbers of columns into positions. */
    private Expression placed(Expression tree) {
        if (tree instanceof Expression.Call call) {
            return new Expression.Call(
                    call.function(),
                    call.arguments().stream().map(this::placed).toList(),
                    call.type(),
                    call.zone());
        }
        if (!(tree instanceof Expression.ColumnReference column)) {
            return tree;
        }
        Expression.ColumnReference moved =
                new Expression.ColumnReference(numbers.indexOf(column.index()), column.type());
        boolean deniesNull =
                !column.type().isNullable()
                        || !requireNonNull(codeTypes.get(column.index())).isNullable();
        return column.index() >= inputWidth && deniesNull ? new Expression.NotNull(moved) : moved;
    }
}
