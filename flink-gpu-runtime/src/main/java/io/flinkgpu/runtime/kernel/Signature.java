package io.flinkgpu.runtime.kernel;

import io.flinkgpu.runtime.expression.Expression;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.flink.annotation.Internal;

/** A form of call that has a kernel. Each family of functions lists its forms in an enum. */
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
     * @param declines what in a batch makes the kernel leave it to Flink's code
     */
    record Form(
            List<String> functions,
            String takes,
            Predicate<Expression.Call> test,
            List<String> declines) {
        static Form of(String function, String takes, Predicate<Expression.Call> test) {
            return new Form(List.of(function), takes, test, List.of());
        }

        Form alsoNamed(String function) {
            return new Form(
                    Stream.concat(functions.stream(), Stream.of(function)).toList(),
                    takes,
                    test,
                    declines);
        }

        Form declining(String... reasons) {
            return new Form(functions, takes, test, List.of(reasons));
        }
    }
}
