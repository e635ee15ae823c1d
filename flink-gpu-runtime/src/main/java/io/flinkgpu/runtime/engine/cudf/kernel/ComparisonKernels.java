package io.flinkgpu.runtime.engine.cudf.kernel;

import ai.rapids.cudf.BinaryOp;
import ai.rapids.cudf.ColumnVector;
import ai.rapids.cudf.ColumnView;
import ai.rapids.cudf.DType;
import io.flinkgpu.runtime.engine.cudf.column.CudfTypes;
import io.flinkgpu.runtime.engine.cudf.column.FloatKeys;
import io.flinkgpu.runtime.engine.cudf.column.Workspace;
import io.flinkgpu.runtime.engine.cudf.kernel.cast.CastKernels;
import io.flinkgpu.runtime.engine.cudf.kernel.core.CallFrame;
import io.flinkgpu.runtime.engine.cudf.kernel.core.Kernel;
import io.flinkgpu.runtime.engine.cudf.kernel.core.Value;
import io.flinkgpu.runtime.engine.cudf.kernel.operand.CheckedIntegers;
import io.flinkgpu.runtime.engine.cudf.kernel.operand.Text;
import io.flinkgpu.runtime.engine.cudf.kernel.operand.Utf8;
import io.flinkgpu.runtime.signature.ComparisonSignature;
import io.flinkgpu.runtime.signature.Signature;
import io.flinkgpu.runtime.signature.Types;
import java.math.BigInteger;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.table.types.logical.DoubleType;
import org.apache.flink.table.types.logical.FloatType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeRoot;

/** The GPU kernels for comparisons, and for IN with a list of literals. */
final class ComparisonKernels {
    /** From this many literals on, one hash lookup beats a comparison with each. */
    private static final int MIN_HASHED_LITERALS = 5;

    static final Map<Signature, Kernel> KERNELS =
            Map.ofEntries(
                    Map.entry(ComparisonSignature.EQUAL, comparison(BinaryOp.EQUAL)),
                    Map.entry(ComparisonSignature.NOT_EQUAL, comparison(BinaryOp.NOT_EQUAL)),
                    Map.entry(ComparisonSignature.LESS, comparison(BinaryOp.LESS)),
                    Map.entry(ComparisonSignature.LESS_OR_EQUAL, comparison(BinaryOp.LESS_EQUAL)),
                    Map.entry(ComparisonSignature.GREATER, comparison(BinaryOp.GREATER)),
                    Map.entry(
                            ComparisonSignature.GREATER_OR_EQUAL,
                            comparison(BinaryOp.GREATER_EQUAL)),
                    Kernel.strict(ComparisonSignature.IN, ComparisonKernels::search),
                    Map.entry(ComparisonSignature.GREATEST, extreme(BinaryOp.LESS)),
                    Map.entry(ComparisonSignature.LEAST, extreme(BinaryOp.GREATER)));

    private ComparisonKernels() {}

    private static Kernel comparison(BinaryOp operator) {
        return Kernel.strict(frame -> compare(frame, operator));
    }

    private static Value compare(CallFrame frame, BinaryOp operator) {
        if (Types.isFloat(frame.type(0)) || Types.isFloat(frame.type(1))) {
            return compareFloats(frame, operator);
        }
        List<Value> values = onOneScale(frame);
        if (Types.isText(frame.type(0))
                && operator != BinaryOp.EQUAL
                && operator != BinaryOp.NOT_EQUAL) {
            declineAmbiguousOrder(frame, values.get(0), values.get(1));
        }
        return frame.compare(operator, values.get(0), values.get(1), commonType(frame, values));
    }

    /** Flink fails where it has to cast a decimal that is NULL. */
    private static Kernel extreme(BinaryOp loses) {
        return frame -> {
            for (int i = 0; i < frame.argumentCount(); i++) {
                if (Types.isDecimal(frame.type(i))
                        && !frame.type(i).copy(true).equals(frame.resultType().copy(true))) {
                    frame.declineIf(
                            frame.not(frame.isPresent(frame.argument(i))), "a decimal is NULL");
                }
            }
            return Kernel.strict(present -> extreme(present, loses)).apply(frame);
        };
    }

    /** Flink compares boxed values, so floats have a total order. */
    private static Value extreme(CallFrame frame, BinaryOp loses) {
        LogicalType result = frame.resultType();
        List<Value> values =
                IntStream.range(0, frame.argumentCount())
                        .mapToObj(
                                i ->
                                        Types.isNumber(result)
                                                ? CastKernels.convert(
                                                        frame,
                                                        frame.argument(i),
                                                        frame.type(i),
                                                        result)
                                                : frame.argument(i))
                        .toList();
        DType type =
                CudfTypes.of(result).isDecimalType()
                        ? CheckedIntegers.commonType(values)
                        : CudfTypes.of(result);
        Value best = values.get(0);
        for (Value next : values.subList(1, values.size())) {
            if (Types.isText(result)) {
                declineAmbiguousOrder(frame, best, next);
            }
            Value replaced =
                    Types.isFloat(result)
                            ? frame.compare(
                                    loses,
                                    totalOrder(frame, best),
                                    totalOrder(frame, next),
                                    DType.INT64)
                            : frame.compare(loses, best, next, type);
            best =
                    frame.ifElse(
                            frame.or(replaced, frame.not(frame.isPresent(next))), next, best, type);
        }
        return best;
    }

    /**
     * Java's operators, except that Flink compares a decimal with a float by {@link
     * Double#compare}.
     */
    private static Value compareFloats(CallFrame frame, BinaryOp operator) {
        boolean withDecimal = Types.isDecimal(frame.type(0)) || Types.isDecimal(frame.type(1));
        boolean withDouble =
                frame.type(0).is(LogicalTypeRoot.DOUBLE)
                        || frame.type(1).is(LogicalTypeRoot.DOUBLE);
        LogicalType common = withDecimal || withDouble ? new DoubleType() : new FloatType();
        Value left = CastKernels.convert(frame, frame.argument(0), frame.type(0), common);
        Value right = CastKernels.convert(frame, frame.argument(1), frame.type(1), common);
        if (withDecimal) {
            return frame.compare(
                    operator, totalOrder(frame, left), totalOrder(frame, right), DType.INT64);
        }
        return frame.compare(operator, left, right, CudfTypes.of(common));
    }

    private static Value totalOrder(CallFrame frame, Value doubles) {
        return Value.of(FloatKeys.ordered(frame.work(), frame.column(doubles, DType.FLOAT64)));
    }

    /**
     * Flink compares text by UTF-16 units or by UTF-8 bytes, according to how it happens to hold
     * it. For valid text the two orders differ only between a character past U+FFFF and one from
     * U+E000 to U+FFFF.
     */
    private static void declineAmbiguousOrder(CallFrame frame, Value left, Value right) {
        boolean settled =
                Stream.of(left, right)
                        .filter(Value::isConstant)
                        .anyMatch(
                                text ->
                                        ((String) text.constant())
                                                .chars()
                                                .allMatch(unit -> unit < Character.MIN_SURROGATE));
        if (settled) {
            return;
        }
        Text first = Text.raw(frame, left);
        Text second = Text.raw(frame, right);
        if (!first.isAllAscii() && !second.isAllAscii()) {
            Text.validUtf8(frame, left);
            Text.validUtf8(frame, right);
            frame.declineIf(
                    frame.or(sortsTwoWays(first, second), sortsTwoWays(second, first)),
                    "the order of two texts depends on their encoding");
        }
    }

    private static Value sortsTwoWays(Text first, Text second) {
        if (first.utf8().greatestByte() < Utf8.FIRST_LEAD_OF_FOUR) {
            return Value.constant(false);
        }
        return first.frame().and(first.hasSurrogates(), second.hasUnitAboveSurrogates());
    }

    private static Value search(CallFrame frame) {
        List<Value> values = onOneScale(frame);
        DType type = commonType(frame, values);
        List<Value> literals = values.subList(1, values.size());
        if (literals.size() < MIN_HASHED_LITERALS || type.equals(DType.BOOL8)) {
            Value needle = Value.of(frame.column(values.get(0), type));
            return literals.stream()
                    .map(literal -> frame.compare(BinaryOp.EQUAL, needle, literal, type))
                    .reduce(frame::or)
                    .orElseThrow();
        }
        Workspace work = frame.work();
        ColumnView haystack = work.cast(work.own(upload(literals, type)), type);
        return Value.of(work.own(frame.column(values.get(0), type).contains(haystack)));
    }

    private static ColumnVector upload(List<Value> literals, DType type) {
        if (type.equals(DType.STRING)) {
            return ColumnVector.fromStrings(
                    literals.stream()
                            .map(literal -> (String) literal.constant())
                            .toArray(String[]::new));
        }
        if (type.equals(Workspace.INT128)) {
            return ColumnVector.decimalFromBigInt(
                    0, literals.stream().map(Value::integer).toArray(BigInteger[]::new));
        }
        return ColumnVector.fromLongs(
                literals.stream().mapToLong(literal -> literal.integer().longValue()).toArray());
    }

    /** The arguments, with any decimals and integers among them brought to the greatest scale. */
    private static List<Value> onOneScale(CallFrame frame) {
        CheckedIntegers integers = new CheckedIntegers(frame);
        int scale = types(frame).mapToInt(Types::scale).max().orElseThrow();
        return IntStream.range(0, frame.argumentCount())
                .mapToObj(
                        i -> integers.rescale(frame.argument(i), Types.scale(frame.type(i)), scale))
                .toList();
    }

    private static DType commonType(CallFrame frame, List<Value> values) {
        List<DType> types = types(frame).map(CudfTypes::of).toList();
        if (types.stream().anyMatch(DType::isDecimalType)) {
            return CheckedIntegers.commonType(values);
        }
        return Collections.max(types, Comparator.comparingInt(DType::getSizeInBytes));
    }

    private static Stream<LogicalType> types(CallFrame frame) {
        return IntStream.range(0, frame.argumentCount()).mapToObj(frame::type);
    }
}
