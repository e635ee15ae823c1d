package io.flinkgpu.runtime.signature;

import io.flinkgpu.runtime.expression.Expression;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeRoot;

/** Predicates on a call's arguments, from which signatures are put together. */
final class ArgumentTests {
    static final Predicate<Expression> TEXT = ofType(Types::isText);
    static final Predicate<Expression> INTEGER = ofType(Types::isInteger);
    static final Predicate<Expression> UP_TO_INT =
            INTEGER.and(ofRoot(LogicalTypeRoot.BIGINT).negate());
    static final Predicate<Expression> NUMBER = ofType(Types::isNumber);
    static final Predicate<Expression> TIMESTAMP = ofType(Types::isTimestamp);
    static final Predicate<Expression> TEXT_LITERAL = textThat(text -> true);

    /** Text that survives JNI's encoding, which differs from UTF-8 for U+0000 and past U+FFFF. */
    static final Predicate<Expression> DELIMITER =
            textThat(
                    text ->
                            !text.isEmpty()
                                    && text.chars()
                                            .noneMatch(
                                                    unit ->
                                                            unit == 0
                                                                    || Character.isSurrogate(
                                                                            (char) unit)));

    private ArgumentTests() {}

    static Predicate<Expression> ofType(Predicate<LogicalType> test) {
        return argument -> test.test(argument.type());
    }

    static Predicate<Expression> ofRoot(LogicalTypeRoot... roots) {
        return ofType(type -> type.isAnyOf(roots));
    }

    /** A text literal or a symbol. */
    static Predicate<Expression> textThat(Predicate<String> test) {
        return argument ->
                argument instanceof Expression.Literal literal
                        && literal.value() instanceof String text
                        && test.test(text);
    }

    static Predicate<Expression> oneOf(String... texts) {
        return textThat(List.of(texts)::contains);
    }

    static Predicate<Expression> literalBetween(long least, long greatest) {
        return INTEGER.and(
                argument ->
                        argument instanceof Expression.Literal literal
                                && literal.value() instanceof Long number
                                && number >= least
                                && number <= greatest);
    }

    @SafeVarargs
    static Predicate<Expression.Call> are(Predicate<Expression>... tests) {
        return atLeast(tests.length, tests);
    }

    /** The arguments after the first so many may be left out. */
    @SafeVarargs
    static Predicate<Expression.Call> atLeast(int required, Predicate<Expression>... tests) {
        List<Predicate<Expression>> all = new ArrayList<>();
        for (Predicate<Expression> test : tests) {
            all.add(test);
        }
        return call ->
                call.arguments().size() >= required
                        && call.arguments().size() <= all.size()
                        && IntStream.range(0, call.arguments().size())
                                .allMatch(i -> all.get(i).test(call.arguments().get(i)));
    }

    static Predicate<Expression.Call> gives(Predicate<LogicalType> test) {
        return call -> test.test(call.type());
    }

    /** An argument that is known to be a text literal or a symbol. */
    static String text(Expression.Call call, int index) {
        return String.valueOf(((Expression.Literal) call.arguments().get(index)).value());
    }

    /** An argument that is known to be an integer literal, if the call has it. */
    static int integer(Expression.Call call, int index, int otherwise) {
        return index < call.arguments().size()
                        && call.arguments().get(index) instanceof Expression.Literal literal
                        && literal.value() instanceof Long number
                ? number.intValue()
                : otherwise;
    }
}
