package io.flinkgpu.runtime.signature;

import io.flinkgpu.runtime.expression.Expression;
import org.apache.flink.annotation.Internal;

/**
 * Lists the random functions that have a GPU kernel, which are those without a seed. With a seed
 * they follow Java's sequence, which only Flink's code gives.
 */
@Internal
public enum RandomSignature implements Signature {
    RAND(Form.of("RAND", "no seed", call -> call.arguments().isEmpty())),
    RAND_INTEGER(
            Form.of(
                    "RAND_INTEGER",
                    "a positive literal and no seed",
                    ArgumentTests.are(ArgumentTests.literalBetween(1, Integer.MAX_VALUE)))),
    UUID(Form.of("UUID", "no arguments", call -> call.arguments().isEmpty()));

    private final Form form;

    RandomSignature(Form form) {
        this.form = form;
    }

    /** Looks at this call alone, not at calls among its arguments. */
    public static boolean isCalled(Expression expression) {
        return expression instanceof Expression.Call call
                && Signatures.find(call).filter(RandomSignature.class::isInstance).isPresent();
    }

    @Override
    public Form form() {
        return form;
    }
}
