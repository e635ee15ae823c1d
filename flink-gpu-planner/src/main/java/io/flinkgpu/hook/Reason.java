package io.flinkgpu.hook;

import io.flinkgpu.GpuOptions;
import org.apache.flink.annotation.Internal;

/**
 * Why some work of a statement is not done on the GPU, and what the user can do about it.
 *
 * @param cause a clause that can follow "stays on Flink:"
 * @param figures the estimates behind the cause, or empty
 * @param remedy an instruction, or empty if nothing helps
 * @param isSecondary whether the node only goes with another, whose reason is the one to mend
 */
@Internal
public record Reason(String cause, String figures, String remedy, boolean isSecondary) {
    private static final String BEFORE_REMEDY = "; ";

    public static Reason of(String cause) {
        return of(cause, "");
    }

    public static Reason of(String cause, String remedy) {
        return new Reason(cause, "", remedy, false);
    }

    public static Reason secondary(String cause) {
        return new Reason(cause, "", "", true);
    }

    /** From a message of the formats or of a connector's adapter, which reads "cause; remedy". */
    public static Reason ofMessage(String message) {
        int end = message.lastIndexOf(BEFORE_REMEDY);
        return end < 0
                ? of(message)
                : of(message.substring(0, end), message.substring(end + BEFORE_REMEDY.length()));
    }

    /** For an operator or a function that the user has switched off. */
    public static Reason disabled(String name) {
        return of(
                name + " is listed in '" + GpuOptions.DISABLED.key() + "'",
                "take it off that list");
    }

    public Reason withCause(String newCause) {
        return new Reason(newCause, figures, remedy, isSecondary);
    }

    public Reason asSecondary() {
        return new Reason(cause, figures, "", true);
    }

    public Reason withFigures(String newFigures) {
        return new Reason(cause, newFigures, remedy, isSecondary);
    }

    @Override
    public String toString() {
        return cause
                + (figures.isEmpty() ? "" : ": " + figures)
                + (remedy.isEmpty() ? "" : BEFORE_REMEDY + remedy);
    }
}
