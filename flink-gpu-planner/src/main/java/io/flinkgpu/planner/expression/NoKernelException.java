package io.flinkgpu.planner.expression;

import io.flinkgpu.hook.Reason;

/** Says why an expression cannot be evaluated with kernels. */
final class NoKernelException extends Exception {
    private static final long serialVersionUID = 1L;

    private final transient Reason reason;

    NoKernelException(Reason reason) {
        super(reason.toString(), null, false, false);
        this.reason = reason;
    }

    NoKernelException(String cause) {
        this(Reason.of(cause));
    }

    Reason reason() {
        return reason;
    }
}
