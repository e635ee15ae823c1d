package io.flinkgpu.planner.rule.over;

/** Ends the translation of a node at something that an engine would not do as Flink does. */
final class StaysOnFlinkException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final String reason;

    StaysOnFlinkException(String reason) {
        super(reason, null, false, false);
        this.reason = reason;
    }

    String reason() {
        return reason;
    }
}
