package io.flinkgpu.planner.rule.over;

import io.flinkgpu.hook.Reason;

/** Ends the translation of a node at something that an engine would not do as Flink does. */
final class StaysOnFlinkException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final transient Reason reason;

    StaysOnFlinkException(Reason reason) {
        super(reason.toString(), null, false, false);
        this.reason = reason;
    }

    StaysOnFlinkException(String cause, String remedy) {
        this(Reason.of(cause, remedy));
    }

    Reason reason() {
        return reason;
    }
}
