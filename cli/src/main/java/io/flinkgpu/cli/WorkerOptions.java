package io.flinkgpu.cli;

import io.flinkgpu.benchmarks.process.Workers;
import io.flinkgpu.runtime.engine.EngineKind;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.apache.flink.configuration.MemorySize;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;

/**
 * The command-line options, such as {@code --workers}, that make a benchmark start its TaskManagers
 * as separate processes.
 */
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
final class WorkerOptions {
    @Option(
            names = "--workers",
            split = ",",
            paramLabel = "ENGINE",
            description = "Start a TaskManager process for each of these engines: cudf or host.")
    @Nullable List<EngineKind> engines;

    @Option(
            names = "--device-memory",
            paramLabel = "SIZE",
            description =
                    "The GPU memory of each cudf worker, such as 24g. Needed for more than one.")
    @Nullable String deviceMemory;

    @Option(
            names = "--worker-logs",
            paramLabel = "DIRECTORY",
            defaultValue = "flink-gpu-logs",
            description = "Where the processes' logs go. Default: ${DEFAULT-VALUE}.")
    Path logs;

    /** Empty without --workers. */
    Optional<Workers> workers(CommandLine command) {
        try {
            return Optional.ofNullable(engines)
                    .map(
                            chosen ->
                                    new Workers(
                                            chosen,
                                            Optional.ofNullable(deviceMemory)
                                                    .map(MemorySize::parse),
                                            logs));
        } catch (IllegalArgumentException e) {
            throw new ParameterException(
                    command, "--workers or --device-memory is wrong: " + e.getMessage());
        }
    }
}
