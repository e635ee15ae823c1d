package io.flinkgpu.runtime.engine.cudf.kernel;

import ai.rapids.cudf.BinaryOp;
import ai.rapids.cudf.DType;
import io.flinkgpu.runtime.engine.cudf.column.CudfTypes;
import io.flinkgpu.runtime.engine.cudf.kernel.cast.CastKernels;
import io.flinkgpu.runtime.engine.cudf.kernel.core.CallFrame;
import io.flinkgpu.runtime.engine.cudf.kernel.core.Kernel;
import io.flinkgpu.runtime.engine.cudf.kernel.core.Value;
import io.flinkgpu.runtime.engine.cudf.kernel.operand.CheckedIntegers;
import io.flinkgpu.runtime.signature.ArithmeticSignature;
import io.flinkgpu.runtime.signature.Signature;
import io.flinkgpu.runtime.signature.Types;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.flink.table.types.logical.LogicalType;

/**
 * The GPU kernels for arithmetic. Integers and floats are cast to the result's type and then follow
 * Java's operators.
 */
final class ArithmeticKernels {
    static final Map<Signature, Kernel> KERNELS =
            Map.of(
                    ArithmeticSignature.ADD, binary(BinaryOp.ADD, DecimalArithmetic::add),
                    ArithmeticSignature.SUBTRACT, binary(BinaryOp.SUB, DecimalArithmetic::subtract),
                    ArithmeticSignature.MULTIPLY, binary(BinaryOp.MUL, DecimalArithmetic::multiply),
                    ArithmeticSignature.DIVIDE, binary(BinaryOp.DIV, DecimalArithmetic::divide),
                    ArithmeticSignature.REMAINDER,
                            binary(BinaryOp.MOD, DecimalArithmetic::remainder),
                    ArithmeticSignature.NEGATE, Kernel.strict(ArithmeticKernels::negate),
                    ArithmeticSignature.ABSOLUTE, Kernel.strict(ArithmeticKernels::absolute));

    private ArithmeticKernels() {}

    private static Kernel binary(BinaryOp operator, Function<DecimalArithmetic, Value> onDecimals) {
        return Kernel.strict(
                frame ->
                        Types.isDecimal(frame.resultType())
                                ? onDecimals.apply(new DecimalArithmetic(frame))
                                : primitive(frame, operator));
    }

    private static Value primitive(CallFrame frame, BinaryOp operator) {
        LogicalType result = frame.resultType();
        DType type = CudfTypes.of(result);
        if (Types.isInterval(result)) {
            return frame.apply(operator, frame.argument(0), frame.argument(1), type);
        }
        // MOD has its divisor's type, and Flink does not narrow the dividend to that.
        Value left =
                operator == BinaryOp.MOD
                        ? frame.argument(0)
                        : CastKernels.convert(frame, frame.argument(0), frame.type(0), result);
        Value right = CastKernels.convert(frame, frame.argument(1), frame.type(1), result);
        if (Types.isFloat(result) || (operator != BinaryOp.DIV && operator != BinaryOp.MOD)) {
            return frame.apply(operator, left, right, type);
        }
        // Java defines MIN_VALUE / -1 and CUDA does not, so the division runs in a type that holds
        // its result.
        CheckedIntegers integers = new CheckedIntegers(frame);
        Value divisor = integers.safeDivisor(left, right);
        return CheckedIntegers.wrap(
                frame,
                operator == BinaryOp.DIV
                        ? integers.quotient(left, divisor)
                        : integers.remainder(left, divisor),
                type);
    }

    private static Value negate(CallFrame frame) {
        Value minusOne = Value.constant(-1);
        if (Types.isDecimal(frame.resultType())) {
            return new CheckedIntegers(frame).multiply(frame.argument(0), minusOne);
        }
        return frame.apply(
                BinaryOp.MUL, frame.argument(0), minusOne, CudfTypes.of(frame.resultType()));
    }

    private static Value absolute(CallFrame frame) {
        Value value = frame.argument(0);
        boolean decimal = Types.isDecimal(frame.resultType());
        DType type =
                decimal
                        ? CheckedIntegers.commonType(List.of(value))
                        : CudfTypes.of(frame.resultType());
        Value result = Value.of(frame.work().own(frame.column(value, type).abs()));
        return decimal ? result.bounded(value.bound()) : result;
    }
}
