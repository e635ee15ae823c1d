package io.flinkgpu.runtime.calc;

import io.flinkgpu.runtime.step.StepContext;
import org.apache.flink.annotation.Internal;
import org.apache.flink.api.common.functions.DefaultOpenContext;
import org.apache.flink.api.common.functions.Function;
import org.apache.flink.api.common.functions.RuntimeContext;
import org.apache.flink.api.common.functions.util.FunctionUtils;
import org.apache.flink.table.runtime.generated.GeneratedFunction;
import org.apache.flink.util.ExceptionUtils;

/**
 * Compiles, opens and closes one instance of Flink's generated code, as Flink's own operator would.
 */
@Internal
public final class FunctionInstance<F extends Function> implements AutoCloseable {
    private final F function;

    /** Compiles and opens the code. Like Flink, it closes code that fails to open. */
    public FunctionInstance(GeneratedFunction<F> code, StepContext context) {
        RuntimeContext runtime = context.runtimeContext();
        this.function = code.newInstance(runtime.getUserCodeClassLoader());
        FunctionUtils.setFunctionRuntimeContext(function, runtime);
        try {
            FunctionUtils.openFunction(function, DefaultOpenContext.INSTANCE);
        } catch (Exception e) {
            try {
                close();
            } catch (RuntimeException alsoFailed) {
                e.addSuppressed(alsoFailed);
            }
            ExceptionUtils.rethrow(e);
        }
    }

    public F function() {
        return function;
    }

    @Override
    public void close() {
        try {
            FunctionUtils.closeFunction(function);
        } catch (Exception e) {
            ExceptionUtils.rethrow(e);
        }
    }
}
