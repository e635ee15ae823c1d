package io.flinkgpu.runtime.signature;

import static io.flinkgpu.runtime.signature.ArgumentTests.TEXT;
import static io.flinkgpu.runtime.signature.ArgumentTests.TEXT_LITERAL;
import static io.flinkgpu.runtime.signature.ArgumentTests.are;
import static io.flinkgpu.runtime.signature.ArgumentTests.atLeast;
import static io.flinkgpu.runtime.signature.ArgumentTests.gives;
import static io.flinkgpu.runtime.signature.ArgumentTests.oneOf;
import static io.flinkgpu.runtime.signature.ArgumentTests.textThat;
import static io.flinkgpu.runtime.signature.DeclineReasons.INVALID_TEXT;
import static io.flinkgpu.runtime.signature.DeclineReasons.NOT_ASCII;
import static io.flinkgpu.runtime.signature.DeclineReasons.RARE_YEAR;

import io.flinkgpu.runtime.expression.Expression;
import io.flinkgpu.runtime.signature.pattern.JsonPath;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.ArrayType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeRoot;

/** Lists the JSON functions that have a GPU kernel. */
@Internal
public enum JsonSignature implements Signature {
    VALUE(
            reading(
                            "JSON_VALUE",
                            "text, "
                                    + Words.PATH
                                    + ", and perhaps RETURNING, ON EMPTY and ON ERROR with literals",
                            call ->
                                    call.arguments().size() >= 2
                                            && TEXT.test(call.arguments().get(0))
                                            && path().test(call.arguments().get(1))
                                            && call.arguments().stream()
                                                    .skip(2)
                                                    .allMatch(Expression.Literal.class::isInstance)
                                            && (Types.isText(call.type())
                                                    || call.type()
                                                            .isAnyOf(
                                                                    LogicalTypeRoot.BOOLEAN,
                                                                    LogicalTypeRoot.INTEGER,
                                                                    LogicalTypeRoot.DOUBLE)),
                            Words.NUMBER,
                            "for DOUBLE, over 15 digits")
                    .failingUnless(
                            call ->
                                    Types.isText(call.type())
                                            && fallback(call, "EMPTY").isPresent()
                                            && fallback(call, "ERROR").isPresent())),
    QUERY(
            reading(
                            "JSON_QUERY",
                            "text, "
                                    + Words.PATH
                                    + ", and perhaps a wrapper, ON EMPTY and ON ERROR",
                            are(TEXT, path(), TEXT_LITERAL, TEXT_LITERAL, TEXT_LITERAL)
                                    .and(gives(Types::isText)),
                            Words.NUMBER,
                            Words.REWRITTEN)
                    .failingUnless(call -> lacks(call, "ERROR"))),
    QUERY_ARRAY(
            reading(
                            "JSON_QUERY",
                            "the same without a wrapper, and `RETURNING ARRAY<STRING>`",
                            are(TEXT, path(), oneOf("WITHOUT_ARRAY"), TEXT_LITERAL, TEXT_LITERAL)
                                    .and(
                                            gives(
                                                    type ->
                                                            type instanceof ArrayType array
                                                                    && Types.isText(
                                                                            array
                                                                                    .getElementType()))),
                            Words.NUMBER,
                            Words.REWRITTEN)
                    .failingUnless(call -> lacks(call, "ERROR") && lacks(call, "EMPTY_OBJECT"))),
    EXISTS(
            reading(
                            "JSON_EXISTS",
                            "text, " + Words.PATH + ", and perhaps ON ERROR",
                            atLeast(2, TEXT, path(), TEXT_LITERAL))
                    .failingUnless(call -> lacks(call, "ERROR"))),
    IS_VALUE(testing("VALUE")),
    IS_OBJECT(testing("OBJECT")),
    IS_ARRAY(testing("ARRAY")),
    IS_SCALAR(testing("SCALAR")),
    PARSE(reading("JSON", "text", are(TEXT), Words.NUMBER, Words.REWRITTEN).failing()),
    UNQUOTE(reading("JSON_UNQUOTE", "text", are(TEXT))),
    QUOTE(Form.of("JSON_QUOTE", "text", are(TEXT)).declining(NOT_ASCII)),
    OBJECT(writing("JSON_OBJECT", "different literal keys, and ", JsonSignature::hasPlainMembers)),
    ARRAY(
            writing(
                    "JSON_ARRAY",
                    "",
                    call -> call.arguments().stream().skip(1).allMatch(JsonSignature::isWritable))),
    STRING(writing("JSON_STRING", "", are(JsonSignature::isWritable)));

    /** What the manual says of several functions. */
    private static final class Words {
        static final String PATH = "a literal path of names and subscripts";
        static final String NUMBER = "a number that Java prints in another way, such as `1e3`";
        static final String REWRITTEN =
                "in the result, a name that is repeated, needs an escape or has a character past U+DFFF";
    }

    private final Form form;

    JsonSignature(Form form) {
        this.form = form;
    }

    @Override
    public Form form() {
        return form;
    }

    @Override
    public boolean takesNested() {
        return this == QUERY_ARRAY || this == OBJECT || this == ARRAY || this == STRING;
    }

    /** Whether JSON_OBJECT and its like take this argument for JSON, and not for a string. */
    public static boolean isJson(Expression argument) {
        return argument instanceof Expression.Call call && givesJson(call.function());
    }

    /** The same for a call of this function. */
    public static boolean givesJson(String function) {
        return List.of("JSON", "JSON_OBJECT", "JSON_ARRAY").contains(function);
    }

    /**
     * What a JSON_VALUE gives ON EMPTY or ON ERROR. It is empty if Flink raises an error or has to
     * convert the default. Each clause is a behavior, a value after DEFAULT, and then its event.
     */
    public static Optional<Expression> fallback(Expression.Call call, String event) {
        List<Expression> arguments = call.arguments();
        Expression none = new Expression.Literal(null, call.type().copy(true));
        for (int i = 2; i < arguments.size(); ) {
            String behavior = ArgumentTests.text(call, i++);
            Expression value = behavior.equals("DEFAULT") ? arguments.get(i++) : none;
            if (ArgumentTests.text(call, i++).equals(event)) {
                boolean fits =
                        Types.isText(call.type())
                                ? Types.isText(value.type())
                                : Types.sameRoot(value.type(), call.type())
                                        && !Types.isFloat(call.type());
                return behavior.equals("NULL") || (behavior.equals("DEFAULT") && fits)
                        ? Optional.of(value)
                        : Optional.empty();
            }
        }
        return Optional.of(none);
    }

    private static boolean lacks(Expression.Call call, String behavior) {
        return call.arguments().stream().skip(2).noneMatch(oneOf(behavior));
    }

    private static Form reading(
            String function, String takes, Predicate<Expression.Call> test, String... declines) {
        return Form.of(function, takes, test)
                .declining(
                        Stream.concat(
                                        Stream.of(
                                                INVALID_TEXT,
                                                "text that begins like JSON and is malformed, deeper than "
                                                        + JsonPath.MAX_DEPTH
                                                        + ", or has a string over 40,000 bytes, a `\\u` in a name or half a surrogate pair"),
                                        Stream.of(declines))
                                .toArray(String[]::new));
    }

    private static Form testing(String kind) {
        return reading("IS JSON " + kind, "text", are(TEXT)).alsoNamed("IS NOT JSON " + kind);
    }

    private static Form writing(String function, String keys, Predicate<Expression.Call> test) {
        return Form.of(
                        function,
                        keys
                                + "TIMESTAMP values, or text, binary strings, booleans, exact numbers, and arrays and rows of these",
                        test)
                .declining(
                        INVALID_TEXT,
                        RARE_YEAR,
                        "a decimal of over 6 places that is below 0.000001");
    }

    private static boolean hasPlainMembers(Expression.Call call) {
        Set<String> names = new HashSet<>();
        for (int i = 1; i < call.arguments().size(); i += 2) {
            if (!textThat(names::add).test(call.arguments().get(i))
                    || !isWritable(call.arguments().get(i + 1))) {
                return false;
            }
        }
        return true;
    }

    private static boolean isWritable(Expression value) {
        return Types.isPlainTimestamp(value.type()) || isWritable(value.type());
    }

    private static boolean isWritable(LogicalType type) {
        return type.isAnyOf(LogicalTypeRoot.ARRAY, LogicalTypeRoot.ROW)
                ? type.getChildren().stream().allMatch(JsonSignature::isWritable)
                : Types.isText(type)
                        || Types.isBinary(type)
                        || Types.isBoolean(type)
                        || Types.isExact(type);
    }

    private static Predicate<Expression> path() {
        return textThat(path -> JsonPath.parse(path).isPresent());
    }
}
