package io.flinkgpu.runtime.engine.cudf.kernel.core;

import io.flinkgpu.runtime.signature.Signature;
import java.util.Map;
import org.apache.flink.annotation.Internal;

/** Evaluates the calls of one {@link Signature} on the GPU, for all rows of a batch. */
@FunctionalInterface
@Internal
public interface Kernel {
    /**
     * Evaluates the arguments it needs, then the call.
     *
     * @throws DeclinedException if the answer might not be Flink's
     */
    Value apply(CallFrame frame);

    static Map.Entry<Signature, Kernel> strict(Signature signature, Kernel body) {
        return Map.entry(signature, strict(body));
    }

    /** For a function that is NULL when an argument is: the body never sees a NULL constant. */
    static Kernel strict(Kernel body) {
        return frame ->
                frame.arguments().stream().anyMatch(Value::isNull) ? Value.NULL : body.apply(frame);
    }
}
