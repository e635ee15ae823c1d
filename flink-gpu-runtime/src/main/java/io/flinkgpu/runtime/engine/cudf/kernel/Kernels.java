package io.flinkgpu.runtime.engine.cudf.kernel;

import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.engine.Engine;
import io.flinkgpu.runtime.engine.KernelResult;
import io.flinkgpu.runtime.engine.cudf.kernel.cast.CastKernels;
import io.flinkgpu.runtime.engine.cudf.kernel.cast.ConversionKernels;
import io.flinkgpu.runtime.engine.cudf.kernel.cast.TimeTextKernels;
import io.flinkgpu.runtime.engine.cudf.kernel.core.Interpreter;
import io.flinkgpu.runtime.engine.cudf.kernel.core.Kernel;
import io.flinkgpu.runtime.engine.cudf.kernel.json.JsonKernels;
import io.flinkgpu.runtime.engine.cudf.kernel.nested.ArrayKernels;
import io.flinkgpu.runtime.engine.cudf.kernel.nested.MapKernels;
import io.flinkgpu.runtime.engine.cudf.kernel.nested.NestedKernels;
import io.flinkgpu.runtime.engine.cudf.kernel.text.EncodingKernels;
import io.flinkgpu.runtime.engine.cudf.kernel.text.PatternKernels;
import io.flinkgpu.runtime.engine.cudf.kernel.text.SplitKernels;
import io.flinkgpu.runtime.engine.cudf.kernel.text.StringKernels;
import io.flinkgpu.runtime.expression.Expression;
import io.flinkgpu.runtime.signature.Signature;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.flink.annotation.Internal;

/** Lists every family of kernels, and evaluates expressions with them. */
@Internal
public final class Kernels {

    static final Map<Signature, Kernel> BY_SIGNATURE =
            Stream.of(
                            ArithmeticKernels.KERNELS,
                            ComparisonKernels.KERNELS,
                            LogicKernels.KERNELS,
                            MathKernels.KERNELS,
                            RandomKernels.KERNELS,
                            CastKernels.KERNELS,
                            ConversionKernels.KERNELS,
                            StringKernels.KERNELS,
                            PatternKernels.KERNELS,
                            EncodingKernels.KERNELS,
                            JsonKernels.KERNELS,
                            SplitKernels.KERNELS,
                            NestedKernels.KERNELS,
                            ArrayKernels.KERNELS,
                            MapKernels.KERNELS,
                            TimeKernels.KERNELS,
                            TimeTextKernels.KERNELS)
                    .flatMap(family -> family.entrySet().stream())
                    .collect(Collectors.toUnmodifiableMap(Map.Entry::getKey, Map.Entry::getValue));

    private static final Interpreter INTERPRETER = new Interpreter(BY_SIGNATURE);

    private Kernels() {}

    /** As {@link Engine#evaluateAll}. */
    public static List<KernelResult> evaluateAll(List<Expression> expressions, Batch batch) {
        return INTERPRETER.evaluateAll(expressions, batch);
    }
}
