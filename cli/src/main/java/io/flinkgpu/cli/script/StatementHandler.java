package io.flinkgpu.cli.script;

import org.apache.flink.annotation.Internal;
import org.apache.flink.table.operations.Operation;

/** What a command does with the statements of a script, other than SET and RESET. */
@Internal
public interface StatementHandler {
    /** A statement set comes as one operation, with the text from its BEGIN to its END. */
    void handle(Script.Statement statement, Operation operation) throws Exception;

    /** A statement could not be parsed or handled. The script goes on if this returns. */
    default void failed(Script.Statement statement, ScriptException failure)
            throws ScriptException {
        throw failure;
    }
}
