package io.flinkgpu.runtime.signature;

import io.flinkgpu.runtime.expression.Expression;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.flink.annotation.Internal;

/**
 * Describes one kind of call that has a GPU kernel: the function's name, the arguments that it
 * takes and the rows that it declines. Each family of functions lists its signatures in an enum.
 */
@Internal
public interface Signature {
    Form form();

    /** Whether its form is asked about calls with a nested argument or result at all. */
    default boolean takesNested() {
        return false;
    }

    /**
     * The calls that a signature stands for.
     *
     * @param functions the names under which the planner knows it
     * @param takes what {@code test} lets through, to follow "it takes" in a message
     * @param declines what makes the kernel leave a row to Flink's code
     * @param canFail the calls for which Flink's code raises an error on some row. Running out of
     *     stack and reading past the end of text that is not UTF-8 do not count
     */
    record Form(
            List<String> functions,
            String takes,
            Predicate<Expression.Call> test,
            List<String> declines,
            Predicate<Expression.Call> canFail) {
        static Form of(String function, String takes, Predicate<Expression.Call> test) {
            return new Form(List.of(function), takes, test, List.of(), call -> false);
        }

        Form alsoNamed(String function) {
            return new Form(
                    Stream.concat(functions.stream(), Stream.of(function)).toList(),
                    takes,
                    test,
                    declines,
                    canFail);
        }

        Form declining(String... reasons) {
            return new Form(functions, takes, test, List.of(reasons), canFail);
        }

        Form failing() {
            return failingUnless(call -> false);
        }

        Form failingUnless(Predicate<Expression.Call> safe) {
            return new Form(functions, takes, test, declines, safe.negate());
        }
    }
}
