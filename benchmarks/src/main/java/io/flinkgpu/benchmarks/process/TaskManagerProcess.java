package io.flinkgpu.benchmarks.process;

import io.flinkgpu.runtime.engine.EngineKind;
import org.apache.flink.annotation.Internal;
import org.apache.flink.runtime.taskexecutor.TaskManagerRunner;

/** Runs Flink's TaskManager for as long as its parent wants it. It answers with its report. */
@Internal
public final class TaskManagerProcess {
    private TaskManagerProcess() {}

    /** The arguments are the folder of config.yaml and the engine. */
    public static void main(String[] arguments) {
        String[] flinkArguments = {"--configDir", arguments[0]};
        Parent.exitAfter(
                () -> {
                    EngineKind engine = Parent.checkedEngine(arguments[1]);
                    new Thread(
                                    () ->
                                            TaskManagerRunner.runTaskManagerProcessSecurely(
                                                    flinkArguments))
                            .start();
                    Parent.answer(question -> WorkerReport.take(engine).encode());
                });
    }
}
