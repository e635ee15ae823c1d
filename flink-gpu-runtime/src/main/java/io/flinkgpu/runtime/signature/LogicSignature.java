package io.flinkgpu.runtime.signature;

import static io.flinkgpu.runtime.signature.ArgumentTests.TEXT;
import static io.flinkgpu.runtime.signature.DeclineReasons.OVERFLOW;

import io.flinkgpu.runtime.batch.PhysicalType;
import io.flinkgpu.runtime.expression.Expression;
import java.util.stream.IntStream;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeRoot;

/** Lists the logical operators, tests for NULL and conditionals that have a GPU kernel. */
@Internal
public enum LogicSignature implements Signature {
    AND(Form.of("AND", "booleans", LogicSignature::isConnective)),
    OR(Form.of("OR", "booleans", LogicSignature::isConnective)),
    NOT(Form.of("NOT", "a boolean", LogicSignature::isTruthTest)),
    IS_TRUE(Form.of("IS TRUE", "a boolean", LogicSignature::isTruthTest)),
    IS_NOT_TRUE(Form.of("IS NOT TRUE", "a boolean", LogicSignature::isTruthTest)),
    IS_FALSE(Form.of("IS FALSE", "a boolean", LogicSignature::isTruthTest)),
    IS_NOT_FALSE(Form.of("IS NOT FALSE", "a boolean", LogicSignature::isTruthTest)),
    IS_NULL(Form.of("IS NULL", "any value", LogicSignature::isNullTest)),
    IS_NOT_NULL(Form.of("IS NOT NULL", "any value", LogicSignature::isNullTest)),
    CASE(
            Form.of("CASE", "branches of one kind", LogicSignature::isCase)
                    .alsoNamed("IF")
                    .declining(OVERFLOW)),
    COALESCE(
            Form.of("COALESCE", "values of one kind", LogicSignature::isCoalesce)
                    .alsoNamed("IFNULL")
                    .declining(OVERFLOW)),
    ELEMENT(Form.of("ELT", "an INT and texts", LogicSignature::isChoice)),
    THROW_EXCEPTION(
            Form.of("THROW_EXCEPTION", "a message", call -> call.arguments().size() == 1)
                    .declining("a row that reaches it")
                    .failing());

    private final Form form;

    LogicSignature(Form form) {
        this.form = form;
    }

    @Override
    public Form form() {
        return form;
    }

    @Override
    public boolean takesNested() {
        return this == IS_NULL || this == IS_NOT_NULL || this == CASE || this == COALESCE;
    }

    private static boolean isNullTest(Expression.Call call) {
        return Types.takes(call, 1, PhysicalType::canHold);
    }

    private static boolean isCondition(LogicalType type) {
        return type.isAnyOf(LogicalTypeRoot.BOOLEAN, LogicalTypeRoot.NULL);
    }

    private static boolean isConnective(Expression.Call call) {
        return !call.arguments().isEmpty() && Types.takesOnly(call, LogicSignature::isCondition);
    }

    private static boolean isTruthTest(Expression.Call call) {
        return Types.takes(call, 1, LogicSignature::isCondition);
    }

    private static boolean isCase(Expression.Call call) {
        int last = call.arguments().size() - 1;
        return last % 2 == 0
                && IntStream.rangeClosed(0, last)
                        .allMatch(
                                i ->
                                        i % 2 == 0 && i < last
                                                ? isCondition(Types.ofArgument(call, i))
                                                : CastSignature.find(
                                                                Types.ofArgument(call, i),
                                                                call.type())
                                                        .isPresent());
    }

    private static boolean isCoalesce(Expression.Call call) {
        return !call.arguments().isEmpty()
                && Types.takesOnly(call, type -> CastSignature.find(type, call.type()).isPresent());
    }

    private static boolean isChoice(Expression.Call call) {
        return call.arguments().size() > 1
                && Types.ofArgument(call, 0).is(LogicalTypeRoot.INTEGER)
                && call.type().is(LogicalTypeRoot.VARCHAR)
                && call.arguments().stream().skip(1).allMatch(TEXT);
    }
}
