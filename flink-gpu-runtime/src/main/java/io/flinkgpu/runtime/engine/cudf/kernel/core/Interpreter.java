package io.flinkgpu.runtime.engine.cudf.kernel.core;

import static java.util.Objects.requireNonNull;

import ai.rapids.cudf.ColumnView;
import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.batch.Scope;
import io.flinkgpu.runtime.engine.Engine;
import io.flinkgpu.runtime.engine.KernelResult;
import io.flinkgpu.runtime.engine.cudf.column.CudfColumn;
import io.flinkgpu.runtime.engine.cudf.column.Workspace;
import io.flinkgpu.runtime.expression.Expression;
import io.flinkgpu.runtime.signature.RandomSignature;
import io.flinkgpu.runtime.signature.Signature;
import io.flinkgpu.runtime.signature.Signatures;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.BooleanType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Evaluates expressions over a batch in device memory, by running the kernel of each call. The
 * temporary columns of a call are freed as soon as it returns.
 */
@Internal
public final class Interpreter {
    private static final Logger LOG = LoggerFactory.getLogger(Interpreter.class);

    private final Map<Signature, Kernel> kernels;

    public Interpreter(Map<Signature, Kernel> kernels) {
        this.kernels = kernels;
    }

    /** As {@link Engine#evaluateAll}. */
    public List<KernelResult> evaluateAll(List<Expression> expressions, Batch batch) {
        try (CommonSubexpressions evaluation = new CommonSubexpressions(expressions);
                Scope made = new Scope()) {
            List<KernelResult> results =
                    expressions.stream()
                            .map(expression -> made.own(result(expression, batch, evaluation)))
                            .toList();
            made.transfer();
            return results;
        }
    }

    private KernelResult result(
            Expression expression, Batch batch, CommonSubexpressions evaluation) {
        LogicalType type = expression.type();
        try (Workspace work = new Workspace()) {
            if (expression instanceof Expression.ColumnReference reference) {
                return new KernelResult.Values(
                        work.export(type, CudfColumn.vector(batch.column(reference.index()))));
            }
            if (expression instanceof Expression.NotNull notNull
                    && !CudfColumn.vector(batch.column(notNull.column().index())).hasNulls()) {
                return result(notNull.column(), batch, evaluation);
            }
            Value result =
                    batch.rowCount() == 0
                            ? Value.NULL
                            : evaluate(expression, batch, work, null, evaluation);
            return new KernelResult.Values(result.export(work, type, batch.rowCount()));
        } catch (DeclinedException declined) {
            ColumnView rows = declined.rows();
            LOG.debug(
                    "Declined {} of {} rows of {}: {}",
                    rows == null ? "all" : "some",
                    batch.rowCount(),
                    expression,
                    declined.getMessage());
            return rows == null
                    ? new KernelResult.DeclinedBatch()
                    : new KernelResult.DeclinedRows(
                            evaluation.work().export(new BooleanType(), rows));
        }
    }

    /** The result is valid for as long as the owner is open. */
    Value evaluate(
            Expression expression,
            Batch batch,
            Workspace owner,
            @Nullable BranchGuard guard,
            @Nullable CommonSubexpressions evaluation) {
        if (expression instanceof Expression.ColumnReference reference) {
            return unlessAllNull(Value.input(owner, (CudfColumn) batch.column(reference.index())));
        }
        if (expression instanceof Expression.Literal literal) {
            if (literal.type().is(LogicalTypeRoot.FLOAT)
                    && literal.value() instanceof Double number) {
                return Value.constant(number.floatValue());
            }
            return Value.constant(literal.value());
        }
        if (expression instanceof Expression.NotNull notNull) {
            Expression.Call test =
                    new Expression.Call("IS NULL", List.of(notNull.column()), new BooleanType());
            CallFrame frame = new CallFrame(this, test, batch, owner, guard, evaluation);
            frame.declineIf(
                    frame.not(frame.isPresent(frame.argument(0))), "a NOT NULL value is missing");
            return frame.argument(0);
        }
        Expression.Call call = (Expression.Call) expression;
        Signature signature = signatureOf(call);
        Supplier<Value> compute =
                () -> {
                    try (Workspace work = new Workspace()) {
                        return unlessAllNull(
                                        requireNonNull(kernels.get(signature))
                                                .apply(
                                                        new CallFrame(
                                                                this,
                                                                call,
                                                                batch,
                                                                work,
                                                                guard,
                                                                evaluation)))
                                .retainIn(owner);
                    }
                };
        return evaluation == null || signature instanceof RandomSignature
                ? compute.get()
                : evaluation.valueOf(call, compute);
    }

    private static Signature signatureOf(Expression.Call call) {
        return Signatures.find(call)
                .orElseThrow(
                        () ->
                                new DeclinedException(
                                        call.function() + " has no kernel for these types"));
    }

    /** Spares kernels a column without values, by whose count some of cuDF's functions divide. */
    private static Value unlessAllNull(Value value) {
        return !value.isConstant() && value.column().getNullCount() == value.column().getRowCount()
                ? Value.NULL
                : value;
    }
}
