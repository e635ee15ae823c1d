package io.flinkgpu.runtime.signature;

import io.flinkgpu.compat.ChangedAnswers;
import io.flinkgpu.runtime.expression.Expression;
import java.util.Optional;

/** Finds the calls for which the running Flink does not give the answer of their kernel. */
final class ChangedCalls {
    private ChangedCalls() {}

    /** The difference in words, for a call that has the form of a signature. */
    static Optional<String> difference(Expression.Call call) {
        return switch (call.function()) {
            case "CAST", "TRY_CAST" ->
                    ChangedAnswers.ofCast(Types.ofArgument(call, 0), call.type());
            // These cast their arguments to their result. A literal fits its type.
            case "CASE", "IF" ->
                    call.arguments().stream()
                            .filter(argument -> !(argument instanceof Expression.Literal))
                            .filter(
                                    argument ->
                                            Types.sameRoot(argument.type(), call.type())
                                                    || Types.isText(argument.type()))
                            .flatMap(
                                    argument ->
                                            ChangedAnswers.ofWidening(argument.type(), call.type())
                                                    .stream())
                            .findFirst();
            // The value is cast to a type that holds both it and the list.
            case "IN" ->
                    ChangedAnswers.ofWidening(Types.ofArgument(call, 0), Types.ofArgument(call, 0));
            case "MAP" -> ChangedAnswers.ofNewMap(call.arguments().size() / 2);
            case "LIKE" ->
                    ChangedAnswers.ofLike(ArgumentTests.text(call, 1), call.arguments().size() > 2);
            case "TO_TIMESTAMP_LTZ" ->
                    Types.isInteger(Types.ofArgument(call, 0))
                            ? ChangedAnswers.ofEpoch(ArgumentTests.integer(call, 1, 0))
                            : Optional.empty();
            default -> Optional.empty();
        };
    }
}
