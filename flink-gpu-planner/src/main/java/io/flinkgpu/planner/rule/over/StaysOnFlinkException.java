package io.flinkgpu.planner.rule.over;

import io.flinkgpu.hook.Reason;

/** Thrown while an OVER window is translated, if the GPU would not compute it as Flink does. */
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
