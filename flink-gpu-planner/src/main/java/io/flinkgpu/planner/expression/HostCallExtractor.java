package io.flinkgpu.planner.expression;

import io.flinkgpu.hook.Reason;
import io.flinkgpu.runtime.batch.PhysicalType;
import io.flinkgpu.runtime.expression.CallPolicy;
import io.flinkgpu.runtime.signature.Signatures;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.flink.table.planner.calcite.FlinkTypeFactory;
import org.apache.flink.table.planner.codegen.JsonGenerateUtils;
import org.apache.flink.table.planner.functions.sql.FlinkSqlOperatorTable;
import org.jspecify.annotations.Nullable;

/**
 * Rewrites the expressions of one node so that kernels can evaluate them. Each call without a
 * kernel becomes a column that Flink's code computes, for just the rows in which Flink would get to
 * the call.
 *
 * <p>In {@code a > 1 AND f(LOWER(b))}, kernels compute {@code a > 1} and {@code LOWER(b)}, the host
 * calls {@code f} where the first is not FALSE, and kernels then combine the two truth values.
 */
final class HostCallExtractor {
    /** Each guard repeats the tests of those before it, and may take a trip of its own. */
    private static final int MOST_GUARDS = 16;

    private final KernelTranslator trees;
    private final RexBuilder rex;
    private final int inputWidth;
    private final List<Entry> entries = new ArrayList<>();

    /** The tests that hold for every row that has passed the node's condition. */
    private final Set<RexNode> passed = new HashSet<>();

    private List<RexNode> hoisted = List.of();
    private String role = "";

    /**
     * @param tests never NULL; the column has its value in the rows for which all are TRUE
     * @param explanation what EXPLAIN says of a column that Flink's code computes
     */
    private record Entry(
            ComputedColumn definition, List<RexNode> tests, @Nullable Reason explanation) {}

    HostCallExtractor(KernelTranslator trees, RexBuilder rex, int inputWidth) {
        this.trees = trees;
        this.rex = rex;
        this.inputWidth = inputWidth;
    }

    /** The columns so far, each after those that it reads. */
    List<ComputedColumn> definitions() {
        return entries.stream().map(Entry::definition).toList();
    }

    List<Reason> explanations() {
        return entries.stream()
                .map(Entry::explanation)
                .filter(Objects::nonNull)
                .distinct()
                .toList();
    }

    /**
     * @param name what EXPLAIN calls the expression
     */
    RexNode rewriteOutput(RexNode output, String name) {
        role = name;
        return rewrite(reuseHoisted(output), List.of(), true);
    }

    /**
     * Rewrites a condition. Work on text that the outputs need too becomes a column, which is
     * computed together with the condition, and so once.
     */
    RexNode rewriteCondition(RexNode condition, List<RexNode> outputs) {
        role = "the condition";
        RexNode rewritten = rewrite(condition, List.of(), true);
        if (rewritten.isA(SqlKind.AND)) {
            Operands.of(rewritten).forEach(conjunct -> passed.add(isNotFalse(conjunct)));
        }
        Set<RexCall> later = RowWiseCalls.calls(outputs).collect(Collectors.toSet());
        hoisted = worthKeeping(rewritten, later).distinct().toList();
        hoisted.forEach(this::kernelColumn);
        return hoisted.isEmpty() ? rewritten : kernelColumn(rewritten);
    }

    private Stream<RexNode> worthKeeping(RexNode node, Set<RexCall> later) {
        boolean pays =
                later.contains(node)
                        && canBeColumn(node)
                        && cannotFail(node)
                        && RowWiseCalls.calls(List.of(node))
                                .flatMap(call -> call.getOperands().stream())
                                .anyMatch(operand -> SqlTypeUtil.isCharacter(operand.getType()));
        return pays
                ? Stream.of(node)
                : Operands.of(node).stream().flatMap(operand -> worthKeeping(operand, later));
    }

    private RexNode reuseHoisted(RexNode node) {
        return hoisted.contains(node)
                ? kernelColumn(node)
                : Operands.replace(
                        node, Operands.of(node).stream().map(this::reuseHoisted).toList(), rex);
    }

    /**
     * Makes one column of a whole expression, for code that has to keep Flink's order of calls
     * between a condition and the outputs.
     *
     * @param condition the column of that condition, or null for the condition itself
     */
    RexInputRef whole(RexNode expression, @Nullable RexInputRef condition, String name) {
        role = name;
        return hostColumn(
                expression,
                condition == null ? List.of() : List.of(condition),
                true,
                withoutKernel(expression).orElseThrow());
    }

    /**
     * @param tests those that the rows pass for which Flink evaluates the node
     * @return a tree with kernels, unless the node has none and cannot be a column by itself
     */
    private RexNode rewrite(RexNode node, List<RexNode> tests, boolean isRoot) {
        if (node instanceof RexLiteral && !isRoot) {
            return node;
        }
        Optional<Reason> reason = withoutKernel(node);
        if (reason.isEmpty()) {
            return isRoot && isRandom(node) ? node : drawOnce(node);
        }
        if (node instanceof RexCall call
                && !choosesByOrderedCall(call)
                && !needsManyGuards(call, tests)) {
            int earlier = entries.size();
            RexNode rewritten = Operands.replace(call, rewriteOperands(call, tests), rex);
            reason = withoutKernel(rewritten);
            if (reason.isEmpty()) {
                return rewritten;
            }
            // One trip to the host then does this call and those below it.
            entries.subList(earlier, entries.size()).clear();
        }
        return isRoot || canBeColumn(node) ? hostColumn(node, tests, isRoot, reason.get()) : node;
    }

    /** Kernels may evaluate a tree twice, so each random value in it becomes a column first. */
    private RexNode drawOnce(RexNode node) {
        return isRandom(node)
                ? define(node, null, List.of(), null)
                : Operands.replace(
                        node, Operands.of(node).stream().map(this::drawOnce).toList(), rex);
    }

    private static boolean isRandom(RexNode node) {
        return node instanceof RexCall call && RowWiseCalls.isUnseededRandom(call);
    }

    /** Calls that heed their order share one trip, so none can wait for kernels to read another. */
    private static boolean choosesByOrderedCall(RexCall call) {
        List<RexNode> operands = call.getOperands();
        return IntStream.range(0, operands.size())
                .anyMatch(
                        i ->
                                isCondition(call, i)
                                        && RowWiseCalls.heedOrder(operands.subList(i, i + 1))
                                        && RowWiseCalls.heedOrder(
                                                operands.subList(i + 1, operands.size())));
    }

    /** A long CASE with a host part in every branch is quicker to plan and to run as a whole. */
    private boolean needsManyGuards(RexCall call, List<RexNode> tests) {
        return isCondition(call, 0)
                && tests.size()
                                + call.getOperands().stream()
                                        .filter(operand -> !cannotFail(operand))
                                        .count()
                        > MOST_GUARDS;
    }

    /** Whether Flink evaluates the later operands only for some values of this one. */
    private static boolean isCondition(RexCall call, int operand) {
        boolean chooses = call.isA(SqlKind.CASE) || call.getOperator() == FlinkSqlOperatorTable.IF;
        return operand < call.getOperands().size() - 1
                && (call.isA(List.of(SqlKind.AND, SqlKind.OR)) || chooses && operand % 2 == 0);
    }

    private List<RexNode> rewriteOperands(RexCall call, List<RexNode> tests) {
        List<RexNode> operands = call.getOperands();
        List<RexNode> rewritten = new ArrayList<>();
        List<RexNode> undecided = tests;
        List<RexNode> next = tests;
        for (int i = 0; i < operands.size(); i++) {
            RexNode operand = rewrite(operands.get(i), next, false);
            boolean guardsHostPart =
                    isCondition(call, i)
                            && withoutKernel(operand).isEmpty()
                            && operands.subList(i + 1, operands.size()).stream()
                                    .anyMatch(later -> withoutKernel(later).isPresent());
            next = undecided;
            if (guardsHostPart) {
                operand =
                        conditionColumn(
                                operand, cannotFail(operands.get(i)) ? List.of() : undecided);
                next =
                        with(
                                undecided,
                                call.isA(SqlKind.AND)
                                        ? isNotFalse(operand)
                                        : call.isA(SqlKind.OR)
                                                ? isNotTrue(operand)
                                                : rex.makeCall(
                                                        FlinkSqlOperatorTable.IS_TRUE, operand));
                undecided = call.isA(SqlKind.AND) ? next : with(undecided, isNotTrue(operand));
            }
            rewritten.add(operand);
        }
        return rewritten;
    }

    private RexNode isNotFalse(RexNode condition) {
        return rex.makeCall(FlinkSqlOperatorTable.IS_NOT_FALSE, condition);
    }

    private RexNode isNotTrue(RexNode condition) {
        return rex.makeCall(FlinkSqlOperatorTable.IS_NOT_TRUE, condition);
    }

    private static List<RexNode> with(List<RexNode> tests, RexNode test) {
        return Stream.concat(tests.stream(), Stream.of(test)).toList();
    }

    /** A condition that is NULL, and raises no error, in the rows that fail a test. */
    private RexNode conditionColumn(RexNode condition, List<RexNode> tests) {
        if (tests.isEmpty() || condition instanceof RexInputRef) {
            return kernelColumn(condition);
        }
        RelDataType type =
                rex.getTypeFactory().createTypeWithNullability(condition.getType(), true);
        return kernelColumn(
                rex.makeCall(
                        type,
                        FlinkSqlOperatorTable.CASE,
                        List.of(allOf(tests), condition, rex.makeNullLiteral(type))));
    }

    private RexNode allOf(List<RexNode> tests) {
        return tests.size() == 1 ? tests.get(0) : rex.makeCall(FlinkSqlOperatorTable.AND, tests);
    }

    private RexInputRef hostColumn(
            RexNode node, List<RexNode> tests, boolean isRoot, Reason reason) {
        List<RexNode> alone = List.of(node);
        CallPolicy calling =
                RowWiseCalls.heedOrder(alone)
                        ? CallPolicy.ONCE_IN_ORDER
                        : RowWiseCalls.callUserCode(alone)
                                ? CallPolicy.TASK_THREAD
                                : CallPolicy.ANY_THREAD;
        RexNode call = withArgumentColumns(node, tests.isEmpty());
        return known(call, tests)
                .orElseGet(
                        () ->
                                define(
                                        call,
                                        calling,
                                        tests,
                                        reason.withCause(
                                                (isRoot ? "" : "a part of ")
                                                        + role
                                                        + ": "
                                                        + reason.cause())));
    }

    /**
     * Leaves to the kernels those operands of a host part that they can compute.
     *
     * @param everyRow whether Flink evaluates the node for every row
     */
    private RexNode withArgumentColumns(RexNode node, boolean everyRow) {
        // A user's function gets the values of all its operands, whatever they are.
        boolean eager = everyRow && node instanceof RexCall call && RowWiseCalls.isUserCode(call);
        List<RexNode> operands = new ArrayList<>();
        for (RexNode operand : Operands.of(node)) {
            boolean onEngine =
                    Columns.readBy(List.of(operand)).length > 0
                            && canBeColumn(operand)
                            && (eager ? withoutKernel(operand).isEmpty() : cannotFail(operand));
            operands.add(
                    onEngine
                            ? kernelColumn(drawOnce(operand))
                            : withArgumentColumns(operand, eager));
        }
        return Operands.replace(node, operands, rex);
    }

    private RexInputRef kernelColumn(RexNode expression) {
        return expression instanceof RexInputRef column
                ? column
                : known(expression, List.of())
                        .orElseGet(() -> define(expression, null, List.of(), null));
    }

    /** An equal column that has its values in all the rows that pass the tests. */
    private Optional<RexInputRef> known(RexNode expression, List<RexNode> tests) {
        return entries.stream()
                .filter(
                        entry ->
                                entry.definition().expression().equals(expression)
                                        && entry.definition()
                                                .expression()
                                                .getType()
                                                .equals(expression.getType()))
                .filter(
                        entry ->
                                entry.tests().stream()
                                        .allMatch(
                                                test ->
                                                        tests.contains(test)
                                                                || passed.contains(test)))
                .filter(entry -> RowWiseCalls.fallbackReason(List.of(expression)).isEmpty())
                .findFirst()
                .map(entry -> new RexInputRef(entry.definition().column(), expression.getType()));
    }

    private RexInputRef define(
            RexNode expression,
            @Nullable CallPolicy calling,
            List<RexNode> tests,
            @Nullable Reason explanation) {
        RexInputRef guard = tests.isEmpty() ? null : kernelColumn(allOf(tests));
        int column = inputWidth + entries.size();
        entries.add(
                new Entry(
                        new ComputedColumn(column, expression, calling, guard),
                        tests,
                        explanation));
        return new RexInputRef(column, expression.getType());
    }

    /**
     * A nested value is cheaper to leave where it is made. Flink's JSON constructors embed the
     * result of another as JSON only if they see its call.
     */
    private static boolean canBeColumn(RexNode node) {
        return PhysicalType.supports(FlinkTypeFactory.toLogicalType(node.getType()))
                && !VariableScaleDecimals.comeFrom(node)
                && !JsonGenerateUtils.isJsonObjectOrArrayOperand(node)
                && !JsonGenerateUtils.isJsonFunctionOperand(node);
    }

    /** Whether kernels compute the node, and Flink's code raises no error for any row. */
    private boolean cannotFail(RexNode node) {
        try {
            return !Signatures.canFail(trees.translate(node));
        } catch (NoKernelException e) {
            return false;
        }
    }

    private Optional<Reason> withoutKernel(RexNode node) {
        try {
            trees.translate(node);
            return Optional.empty();
        } catch (NoKernelException e) {
            return Optional.of(e.reason());
        }
    }
}
