package io.flinkgpu.runtime.engine.cudf.kernel;

import ai.rapids.cudf.DType;
import io.flinkgpu.runtime.batch.PhysicalType;
import io.flinkgpu.runtime.engine.cudf.column.CudfTypes;
import io.flinkgpu.runtime.engine.cudf.kernel.cast.CastKernels;
import io.flinkgpu.runtime.engine.cudf.kernel.core.BranchGuard;
import io.flinkgpu.runtime.engine.cudf.kernel.core.CallFrame;
import io.flinkgpu.runtime.engine.cudf.kernel.core.Kernel;
import io.flinkgpu.runtime.engine.cudf.kernel.core.Value;
import io.flinkgpu.runtime.engine.cudf.kernel.operand.CheckedIntegers;
import io.flinkgpu.runtime.engine.cudf.kernel.operand.NestedParts;
import io.flinkgpu.runtime.engine.cudf.kernel.operand.Numbers;
import io.flinkgpu.runtime.signature.LogicSignature;
import io.flinkgpu.runtime.signature.Signature;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.flink.table.types.logical.LogicalType;

/**
 * The GPU kernels for three-valued logic and conditionals. Every branch is computed for every row,
 * under a {@link BranchGuard}.
 */
final class LogicKernels {
    static final Map<Signature, Kernel> KERNELS =
            Map.ofEntries(
                    Map.entry(LogicSignature.AND, frame -> connect(frame, false)),
                    Map.entry(LogicSignature.OR, frame -> connect(frame, true)),
                    Map.entry(LogicSignature.NOT, frame -> frame.not(frame.argument(0))),
                    Map.entry(
                            LogicSignature.IS_TRUE,
                            frame -> frame.is(frame.argument(0), true, true)),
                    Map.entry(
                            LogicSignature.IS_NOT_TRUE,
                            frame -> frame.is(frame.argument(0), true, false)),
                    Map.entry(
                            LogicSignature.IS_FALSE,
                            frame -> frame.is(frame.argument(0), false, true)),
                    Map.entry(
                            LogicSignature.IS_NOT_FALSE,
                            frame -> frame.is(frame.argument(0), false, false)),
                    Map.entry(
                            LogicSignature.IS_NULL,
                            frame -> frame.not(frame.isPresent(frame.argument(0)))),
                    Map.entry(
                            LogicSignature.IS_NOT_NULL,
                            frame -> frame.isPresent(frame.argument(0))),
                    Map.entry(LogicSignature.CASE, LogicKernels::caseWhen),
                    Map.entry(LogicSignature.COALESCE, LogicKernels::coalesce),
                    Map.entry(LogicSignature.ELEMENT, LogicKernels::element),
                    Map.entry(LogicSignature.THROW_EXCEPTION, LogicKernels::declineIfReached));

    private LogicKernels() {}

    /** Flink stops at the first operand that has the deciding value: FALSE for AND, TRUE for OR. */
    private static Value connect(CallFrame frame, boolean deciding) {
        Value result = frame.evaluate(0);
        for (int i = 1; i < frame.argumentCount(); i++) {
            Value next =
                    frame.withGuard(new BranchGuard(frame.guard(), result, deciding, false))
                            .evaluate(i);
            result = deciding ? frame.or(result, next) : frame.and(result, next);
        }
        return result;
    }

    private static Value caseWhen(CallFrame frame) {
        List<Value> conditions = new ArrayList<>();
        List<Value> branches = new ArrayList<>();
        BranchGuard undecided = frame.guard();
        int last = frame.argumentCount() - 1;
        for (int i = 0; i < last; i += 2) {
            Value condition = frame.withGuard(undecided).evaluate(i);
            conditions.add(condition);
            branches.add(
                    branch(
                            frame.withGuard(new BranchGuard(undecided, condition, true, true)),
                            i + 1));
            undecided = new BranchGuard(undecided, condition, true, false);
        }
        branches.add(branch(frame.withGuard(undecided), last));
        return firstThatHolds(frame, conditions, branches);
    }

    /** Flink evaluates all the arguments, and casts none to NOT NULL. */
    private static Value coalesce(CallFrame frame) {
        LogicalType type = frame.resultType().copy(true);
        List<Value> branches =
                IntStream.range(0, frame.argumentCount())
                        .mapToObj(
                                i ->
                                        CastKernels.convert(
                                                frame, frame.evaluate(i), frame.type(i), type))
                        .toList();
        List<Value> conditions =
                branches.subList(0, branches.size() - 1).stream().map(frame::isPresent).toList();
        return firstThatHolds(frame, conditions, branches);
    }

    private static Value element(CallFrame frame) {
        Numbers index = Numbers.ints(frame, frame.argument(0));
        List<Value> branches = new ArrayList<>(frame.arguments().subList(1, frame.argumentCount()));
        branches.add(Value.NULL);
        return firstThatHolds(
                frame,
                IntStream.range(1, frame.argumentCount()).mapToObj(index::is).toList(),
                branches);
    }

    /** Flink's code raises the error, if a row gets this far. */
    private static Value declineIfReached(CallFrame frame) {
        frame.declineIf(Value.constant(true), "a row reaches an error");
        return Value.NULL;
    }

    private static Value branch(CallFrame frame, int argument) {
        return CastKernels.convert(
                frame, frame.evaluate(argument), frame.type(argument), frame.resultType());
    }

    /** There is one more branch than there are conditions. */
    private static Value firstThatHolds(
            CallFrame frame, List<Value> conditions, List<Value> branches) {
        if (PhysicalType.isNested(frame.resultType())) {
            return NestedParts.firstThatHolds(frame, conditions, branches);
        }
        DType declared = CudfTypes.of(frame.resultType());
        DType type = declared.isDecimalType() ? CheckedIntegers.commonType(branches) : declared;
        Value result = branches.get(conditions.size());
        for (int i = conditions.size() - 1; i >= 0; i--) {
            result = frame.ifElse(conditions.get(i), branches.get(i), result, type);
        }
        if (declared.isDecimalType()) {
            return result.bounded(
                    branches.stream().map(Value::bound).reduce(BigInteger.ZERO, BigInteger::max));
        }
        return result;
    }
}
