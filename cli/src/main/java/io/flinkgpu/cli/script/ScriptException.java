package io.flinkgpu.cli.script;

import java.nio.file.Path;
import org.apache.flink.annotation.Internal;
import org.jspecify.annotations.Nullable;

/** A script cannot be read or run. The message is complete: file, line and reason. */
@Internal
public final class ScriptException extends Exception {
    private static final long serialVersionUID = 1L;

    private final String reason;

    ScriptException(Path file, String reason, Throwable cause) {
        super(file + ": " + reason, cause);
        this.reason = reason;
    }

    ScriptException(Path file, int line, String reason, @Nullable Throwable cause) {
        super(file + ":" + line + ": " + reason, cause);
        this.reason = reason;
    }

    /** The message without the file and the line. */
    String reason() {
        return reason;
    }
}
