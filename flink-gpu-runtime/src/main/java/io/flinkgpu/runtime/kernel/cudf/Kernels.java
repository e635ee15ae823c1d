package io.flinkgpu.runtime.kernel.cudf;

import static java.util.Objects.requireNonNull;

import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.batch.Column;
import io.flinkgpu.runtime.batch.PhysicalType;
import io.flinkgpu.runtime.engine.Engine;
import io.flinkgpu.runtime.engine.cudf.CudfColumn;
import io.flinkgpu.runtime.engine.cudf.Workspace;
import io.flinkgpu.runtime.expression.Expression;
import io.flinkgpu.runtime.kernel.NestedSignature;
import io.flinkgpu.runtime.kernel.Signature;
import io.flinkgpu.runtime.kernel.Signatures;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Walks an expression over a batch in device memory. The temporaries of a call are freed as soon as
 * it returns.
 */
@Internal
public final class Kernels {
    private static final Logger LOG = LoggerFactory.getLogger(Kernels.class);

    static final Map<Signature, Kernel> BY_SIGNATURE =
            Stream.of(
                            ArithmeticKernels.KERNELS,
                            ComparisonKernels.KERNELS,
                            LogicKernels.KERNELS,
                            MathKernels.KERNELS,
                            CastKernels.KERNELS,
                            ConversionKernels.KERNELS,
                            StringKernels.KERNELS,
                            PatternKernels.KERNELS,
                            EncodingKernels.KERNELS,
                            JsonKernels.KERNELS,
                            NestedKernels.KERNELS,
                            TimeKernels.KERNELS,
                            TimeTextKernels.KERNELS)
                    .flatMap(family -> family.entrySet().stream())
                    .collect(Collectors.toUnmodifiableMap(Map.Entry::getKey, Map.Entry::getValue));

    private Kernels() {}

    /** As {@link Engine#evaluate}. */
    public static Optional<Column> evaluate(Expression expression, Batch batch) {
        LogicalType type = expression.type();
        try (Workspace work = new Workspace()) {
            if (expression instanceof Expression.ColumnReference reference) {
                return Optional.of(
                        work.export(type, CudfColumn.vector(batch.column(reference.index()))));
            }
            Value result =
                    batch.rowCount() == 0 ? Value.NULL : evaluateRoot(expression, batch, work);
            return Optional.of(result.export(work, type, batch.rowCount()));
        } catch (Declined declined) {
            LOG.debug(
                    "Declined {} rows of {}: {}",
                    batch.rowCount(),
                    expression,
                    declined.getMessage());
            return Optional.empty();
        }
    }

    /** Only a nested value that leaves the kernels is copied out of the one that holds it. */
    private static Value evaluateRoot(Expression expression, Batch batch, Workspace work) {
        if (expression instanceof Expression.Call call && PhysicalType.isComposite(call.type())) {
            Kernel kernel = NestedKernels.COPYING.get(signatureOf(call));
            if (kernel == null || !NestedSignature.canCopyOut(call.type())) {
                throw new Declined("no kernel makes this nested column");
            }
            return kernel.apply(new Frame(call, batch, work, null));
        }
        return evaluate(expression, batch, work, null);
    }

    /** The result is valid for as long as the owner is open. */
    static Value evaluate(
            Expression expression, Batch batch, Workspace owner, @Nullable Guard guard) {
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
        Expression.Call call = (Expression.Call) expression;
        try (Workspace work = new Workspace()) {
            return unlessAllNull(
                            requireNonNull(BY_SIGNATURE.get(signatureOf(call)))
                                    .apply(new Frame(call, batch, work, guard)))
                    .keptIn(owner);
        }
    }

    private static Signature signatureOf(Expression.Call call) {
        return Signatures.find(call)
                .orElseThrow(
                        () -> new Declined(call.function() + " has no kernel for these types"));
    }

    /** Spares kernels a column without values, by whose count some of cuDF's functions divide. */
    private static Value unlessAllNull(Value value) {
        return !value.isConstant() && value.column().getNullCount() == value.column().getRowCount()
                ? Value.NULL
                : value;
    }
}
