package io.flinkgpu.runtime.engine.cudf.kernel.core;

import ai.rapids.cudf.BinaryOp;
import ai.rapids.cudf.BinaryOperable;
import ai.rapids.cudf.ColumnVector;
import ai.rapids.cudf.ColumnView;
import ai.rapids.cudf.DType;
import ai.rapids.cudf.Scalar;
import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.engine.cudf.column.Workspace;
import io.flinkgpu.runtime.expression.Expression;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.LogicalType;
import org.jspecify.annotations.Nullable;

/**
 * What a kernel is given to evaluate one function call over a batch. It provides the call's
 * arguments, owns the kernel's temporary columns, and offers operations that take columns and
 * constants alike. A kernel that cannot give Flink's answer for some rows says so with {@link
 * #declineIf}.
 */
@Internal
public final class CallFrame {
    private final Interpreter interpreter;
    private final Expression.Call call;
    private final Batch batch;
    private final Workspace work;
    private final @Nullable BranchGuard guard;
    private final @Nullable CommonSubexpressions evaluation;
    private final int skippedBefore;
    private @Nullable List<Value> arguments;

    CallFrame(
            Interpreter interpreter,
            Expression.Call call,
            Batch batch,
            Workspace work,
            @Nullable BranchGuard guard,
            @Nullable CommonSubexpressions evaluation) {
        this.interpreter = interpreter;
        this.call = call;
        this.batch = batch;
        this.work = work;
        this.guard = guard;
        this.evaluation = evaluation;
        this.skippedBefore = evaluation == null ? 0 : evaluation.skippedDeclines();
    }

    /** The workspace that owns this call's temporary columns. */
    public Workspace work() {
        return work;
    }

    public @Nullable BranchGuard guard() {
        return guard;
    }

    /** Returns a frame for a branch that Flink evaluates only in the rows of a guard. */
    public CallFrame withGuard(@Nullable BranchGuard rows) {
        return new CallFrame(interpreter, call, batch, work, rows, evaluation);
    }

    /**
     * Returns a frame for columns of another length than the batch's, such as the elements of
     * arrays. It cannot evaluate the arguments. Its rows are not the batch's, so if it declines
     * any, the whole batch is declined.
     */
    public CallFrame withRows(int rowCount) {
        return new CallFrame(interpreter, call, new Batch(List.of(), rowCount), work, null, null);
    }

    /** A frame for another call, over the rows of another batch. It declines the whole batch. */
    public CallFrame forCall(Expression.Call other, Batch input) {
        return new CallFrame(interpreter, other, input, work, null, null);
    }

    public LogicalType resultType() {
        return call.type();
    }

    public int argumentCount() {
        return call.arguments().size();
    }

    public LogicalType type(int argument) {
        return call.arguments().get(argument).type();
    }

    /** Evaluates one argument, for a kernel that takes them one by one. */
    public Value evaluate(int argument) {
        return evaluate(call.arguments().get(argument));
    }

    public Value evaluate(Expression part) {
        return interpreter.evaluate(part, batch, work, guard, evaluation);
    }

    /** Evaluates all arguments, once. */
    public List<Value> arguments() {
        if (arguments == null) {
            arguments = IntStream.range(0, argumentCount()).mapToObj(this::evaluate).toList();
        }
        return arguments;
    }

    public Value argument(int index) {
        return arguments().get(index);
    }

    /**
     * Derives something from an argument, such as the tokens of a JSON text, once for all the calls
     * that have an equal argument and ask for the same type. Call it on the frame that the kernel
     * was given.
     *
     * @param derive gets a frame whose temporaries last as long as the result, and the argument's
     *     value. It may decline rows, and depends on nothing else of the call.
     */
    public <T> T deriveOnce(int argument, Class<T> type, BiFunction<CallFrame, Value, T> derive) {
        CommonSubexpressions shared = evaluation;
        if (shared == null) {
            return derive.apply(this, argument(argument));
        }
        return shared.once(
                List.of(type, call.arguments().get(argument)),
                type,
                skippedBefore,
                () ->
                        derive.apply(
                                new CallFrame(
                                        interpreter, call, batch, shared.work(), guard, shared),
                                argument(argument).retainIn(shared.work())));
    }

    /**
     * Returns a value as a column of a type: it casts a column, and repeats a constant for each
     * row.
     */
    public ColumnView column(Value value, DType type) {
        return value.isConstant()
                ? work.repeat(type, value.constantOrNull(), batch.rowCount())
                : work.cast(value.column(), type);
    }

    /**
     * Applies an operator. Both operands are converted to the type, which is also that of the
     * result.
     */
    public Value apply(BinaryOp operator, Value left, Value right, DType type) {
        return binary(operator, left, right, type, type);
    }

    /** Compares two values, after converting both to a type. */
    public Value compare(BinaryOp operator, Value left, Value right, DType operandType) {
        return binary(operator, left, right, operandType, DType.BOOL8);
    }

    private Value binary(
            BinaryOp operator, Value left, Value right, DType operandType, DType resultType) {
        BinaryOperable first =
                right.isConstant() ? column(left, operandType) : operand(left, operandType);
        return Value.of(work.binary(operator, first, operand(right, operandType), resultType));
    }

    private BinaryOperable operand(Value value, DType type) {
        return value.isConstant() ? work.scalar(type, value.constantOrNull()) : column(value, type);
    }

    /** SQL's three-valued AND. */
    public Value and(Value left, Value right) {
        return logical(BinaryOp.NULL_LOGICAL_AND, BinaryOp.LOGICAL_AND, left, right);
    }

    /** SQL's three-valued OR. */
    public Value or(Value left, Value right) {
        return logical(BinaryOp.NULL_LOGICAL_OR, BinaryOp.LOGICAL_OR, left, right);
    }

    /** Uses cuDF's quicker, two-valued operator if neither operand has a NULL. */
    private Value logical(BinaryOp threeValued, BinaryOp twoValued, Value left, Value right) {
        return apply(
                left.hasNulls() || right.hasNulls() ? threeValued : twoValued,
                left,
                right,
                DType.BOOL8);
    }

    /** Whether {@code condition IS truth} comes out as expected; never NULL. */
    public Value is(Value condition, boolean truth, boolean expected) {
        ColumnView known = work.replaceNulls(column(condition, DType.BOOL8), !truth);
        return Value.of(truth == expected ? known : work.own(known.not()));
    }

    /** SQL's IS NOT NULL. */
    public Value isPresent(Value value) {
        if (value.isConstant() || !value.hasNulls()) {
            return Value.constant(!value.isNull());
        }
        return Value.of(work.own(value.column().isNotNull()));
    }

    /**
     * Takes the first value in the rows where the condition is TRUE, and the second in the others.
     */
    public Value ifElse(Value condition, Value ifTrue, Value otherwise, DType type) {
        if (condition.isConstant()) {
            Value chosen = Boolean.TRUE.equals(condition.constantOrNull()) ? ifTrue : otherwise;
            return chosen.isConstant() ? chosen : Value.of(column(chosen, type));
        }
        ColumnView mask = condition.column();
        BinaryOperable first = operand(ifTrue, type);
        BinaryOperable second = operand(otherwise, type);
        if (first instanceof Scalar scalar) {
            return Value.of(
                    work.own(
                            second instanceof Scalar other
                                    ? mask.ifElse(scalar, other)
                                    : mask.ifElse(scalar, (ColumnView) second)));
        }
        ColumnView values = (ColumnView) first;
        return Value.of(
                work.own(
                        second instanceof Scalar other
                                ? mask.ifElse(values, other)
                                : mask.ifElse(values, (ColumnView) second)));
    }

    /** Whether the condition is TRUE in some row. It waits for the device. */
    public boolean any(Value condition) {
        return condition.isConstant()
                ? Boolean.TRUE.equals(condition.constantOrNull())
                : work.any(condition.column());
    }

    /**
     * Declines the rows in which the condition is TRUE and Flink evaluates this call. Flink's code
     * then takes those, and the kernels start again without them. If the condition holds only in
     * rows of a branch that Flink skips, this returns normally. The code after it must then cope
     * with those rows, but may give them any value.
     */
    public void declineIf(Value condition, String reason) {
        if (!any(condition)) {
            return;
        }
        Value reached = condition;
        for (BranchGuard rows = guard; rows != null; rows = rows.outer()) {
            reached = and(reached, is(rows.condition(), rows.truth(), rows.expected()));
        }
        if (guard == null || any(reached)) {
            throw evaluation == null
                            || reached.isConstant()
                            || reached.column().getRowCount() != rowCount()
                    ? new DeclinedException(reason)
                    : new DeclinedException(reason, reached.retainIn(evaluation.work()).column());
        }
        if (evaluation != null) {
            evaluation.skipDecline();
        }
    }

    public Expression.Call call() {
        return call;
    }

    public int rowCount() {
        return batch.rowCount();
    }

    /** An argument that the signature requires to be a text literal or a symbol. */
    public String literal(int argument) {
        return (String) argument(argument).constant();
    }

    /** The same for an integer literal that may be left out. */
    public int integerLiteral(int argument, int otherwise) {
        return argument < argumentCount()
                ? argument(argument).integer().intValueExact()
                : otherwise;
    }

    /** Takes ownership of a column that cuDF has returned, and frees it when the call ends. */
    public Value own(ColumnVector result) {
        return Value.of(work.own(result));
    }

    /**
     * Runs a part of the kernel in a frame of its own, and frees all of its temporaries but the
     * result.
     */
    public Value scoped(Function<CallFrame, Value> part) {
        try (Workspace inner = new Workspace()) {
            CallFrame frame = new CallFrame(interpreter, call, batch, inner, guard, evaluation);
            frame.arguments = arguments;
            return part.apply(frame).retainIn(work);
        }
    }

    public Value not(Value condition) {
        if (condition.isConstant()) {
            return condition.isNull() ? condition : Value.constant(!(Boolean) condition.constant());
        }
        return own(condition.column().not());
    }

    /** The value where the condition is TRUE, and NULL elsewhere. */
    public Value onlyIf(Value condition, Value value, DType type) {
        return ifElse(condition, value, Value.NULL, type);
    }

    /**
     * Looks up each row's index in a column of values, of which it takes ownership. An index that
     * is NULL or past the end gives NULL.
     */
    public Value lookUp(ColumnVector values, Value index) {
        return Value.of(work.gather(work.own(values), column(index, DType.INT32)));
    }
}
