package io.flinkgpu.runtime.expression;

import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.batch.BatchRow;
import io.flinkgpu.runtime.batch.BatchWriter;
import io.flinkgpu.runtime.batch.Column;
import io.flinkgpu.runtime.engine.Engine;
import io.flinkgpu.runtime.engine.EngineKind;
import io.flinkgpu.runtime.step.StepContext;
import java.util.List;
import java.util.Optional;
import org.apache.flink.annotation.Internal;
import org.apache.flink.api.common.functions.DefaultOpenContext;
import org.apache.flink.api.common.functions.MapFunction;
import org.apache.flink.api.common.functions.RuntimeContext;
import org.apache.flink.api.common.functions.util.FunctionUtils;
import org.apache.flink.table.data.RowData;
import org.apache.flink.util.ExceptionUtils;
import org.apache.flink.util.FlinkRuntimeException;
import org.jspecify.annotations.Nullable;

/**
 * Computes a column with the engine's kernels, or with Flink's generated code where there are none
 * or they decline. Only Flink's code raises SQL errors.
 */
@Internal
public final class Evaluator implements AutoCloseable {
    private final Computation computation;
    private final StepContext context;
    private final List<Evaluator> hostParts;
    private @Nullable MapFunction<RowData, RowData> function;

    /**
     * A host part is NULL where Flink takes it to be NOT NULL. Some of Flink's code then sees a
     * NULL and the rest a default such as -1, so no column can stand for it.
     */
    private static final class DeniedNull extends RuntimeException {
        private static final long serialVersionUID = 1L;
    }

    public Evaluator(Computation computation, StepContext context) {
        this.computation = computation;
        this.context = context;
        this.hostParts =
                computation instanceof Computation.Calculated calculated
                        ? calculated.hostParts().stream()
                                .map(part -> new Evaluator(part, context))
                                .toList()
                        : List.of();
        if (computation instanceof Computation.Calculated calculated
                && calculated.kernels() == null) {
            context.expectHostWork();
        }
    }

    /** Borrows the batch; the caller closes the result. */
    public Column evaluate(Batch batch) {
        Engine engine = context.engine();
        if (computation instanceof Computation.Calculated calculated) {
            return Optional.ofNullable(calculated.kernels())
                    .flatMap(kernels -> evaluateWithKernels(kernels, batch))
                    .orElseGet(() -> evaluateOnHost(calculated, batch));
        }
        return engine.evaluate(((Computation.Plain) computation).expression(), batch).orElseThrow();
    }

    private Optional<Column> evaluateWithKernels(Expression kernels, Batch batch) {
        Engine engine = context.engine();
        if (engine.kind() == EngineKind.HOST && !hostParts.isEmpty()) {
            return Optional.empty(); // It has no kernels to give the parts to.
        }
        try (Batch parts =
                        Batch.build(
                                hostParts.size(),
                                batch.rowCount(),
                                i -> hostParts.get(i).evaluate(batch));
                Batch inputs = batch.beside(parts)) {
            return engine.evaluate(kernels, inputs);
        } catch (DeniedNull e) {
            return Optional.empty();
        }
    }

    private Column evaluateOnHost(Computation.Calculated calculated, Batch batch) {
        Engine engine = context.engine();
        try (Batch inputs = batch.select(calculated.flinkInputs());
                Batch hostInputs = engine.download(inputs);
                Batch hostResult = runFlinkCode(calculated, hostInputs);
                Batch result = engine.upload(hostResult)) {
            context.countHostEvaluated(batch.rowCount());
            return result.column(0).retain();
        }
    }

    private Batch runFlinkCode(Computation.Calculated calculated, Batch inputs) {
        try (BatchWriter writer =
                new BatchWriter(List.of(calculated.type()), context.engine().hostAllocator())) {
            MapFunction<RowData, RowData> code = compiled(calculated);
            BatchRow row = new BatchRow(inputs);
            for (int i = 0, count = inputs.rowCount(); i < count; i++) {
                row.moveTo(i);
                RowData result = code.map(row);
                if (result == null) {
                    throw new DeniedNull();
                }
                writer.write(result);
            }
            return writer.take();
        } catch (RuntimeException e) {
            throw e;
        } catch (Exception e) {
            throw new FlinkRuntimeException(e.getMessage(), e);
        }
    }

    private MapFunction<RowData, RowData> compiled(Computation.Calculated calculated)
            throws Exception {
        if (function == null) {
            RuntimeContext runtime = context.runtimeContext();
            function = calculated.flinkCode().newInstance(runtime.getUserCodeClassLoader());
            FunctionUtils.setFunctionRuntimeContext(function, runtime);
            FunctionUtils.openFunction(function, DefaultOpenContext.INSTANCE);
        }
        return function;
    }

    @Override
    public void close() {
        hostParts.forEach(Evaluator::close);
        MapFunction<RowData, RowData> opened = function;
        function = null;
        if (opened != null) {
            try {
                FunctionUtils.closeFunction(opened);
            } catch (Exception e) {
                ExceptionUtils.rethrow(e);
            }
        }
    }
}
