package io.flinkgpu.benchmarks.process;

import io.flinkgpu.runtime.engine.EngineKind;
import java.time.ZoneId;
import java.util.TimeZone;
import org.apache.flink.annotation.Internal;
import org.apache.flink.runtime.taskexecutor.TaskManagerRunner;

/**
 * The main class of a {@link WorkerCluster}'s TaskManagers, which run until their parent process
 * hangs up. An empty question from the parent asks for a {@link WorkerReport}, and any other sets
 * the JVM's time zone.
 */
@Internal
public final class TaskManagerProcess {
    private TaskManagerProcess() {}

    /** The arguments are the folder of config.yaml and the engine. */
    public static void main(String[] arguments) {
        String[] flinkArguments = {"--configDir", arguments[0]};
        ParentChannel.exitAfter(
                () -> {
                    EngineKind engine = ParentChannel.checkedEngine(arguments[1]);
                    new Thread(
                                    () ->
                                            TaskManagerRunner.runTaskManagerProcessSecurely(
                                                    flinkArguments))
                            .start();
                    ParentChannel.answer(
                            question -> {
                                if (question.isEmpty()) {
                                    return WorkerReport.take(engine).encode();
                                }
                                TimeZone.setDefault(TimeZone.getTimeZone(ZoneId.of(question)));
                                return question;
                            });
                });
    }
}
