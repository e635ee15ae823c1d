package io.flinkgpu.benchmarks.report;

import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.apache.flink.annotation.Internal;
import org.apache.flink.runtime.util.EnvironmentInformation;
import org.apache.flink.runtime.util.Hardware;

/**
 * Detects the hardware and software that a benchmark runs on, for the head of its report. Each GPU
 * is described by one line, with its memory and driver.
 */
@Internal
public record Machine(
        String processor,
        int cores,
        long memoryBytes,
        long heapBytes,
        List<String> gpus,
        String javaVersion,
        String flinkVersion) {

    public static Machine detect() throws InterruptedException {
        return new Machine(
                detectProcessor(),
                Runtime.getRuntime().availableProcessors(),
                Hardware.getSizeOfPhysicalMemory(),
                Runtime.getRuntime().maxMemory(),
                detectGpus(),
                Runtime.version().toString(),
                EnvironmentInformation.getVersion());
    }

    /** One line for the head of a report. */
    public String describe() {
        return "%d cores of %s, %d GiB, %s"
                .formatted(
                        cores,
                        processor,
                        memoryBytes >> 30,
                        gpus.isEmpty() ? "no GPU" : String.join("; ", gpus));
    }

    private static String detectProcessor() {
        String architecture = System.getProperty("os.arch");
        try (Stream<String> lines = Files.lines(Path.of("/proc/cpuinfo"))) {
            return lines.filter(line -> line.startsWith("model name"))
                    .map(line -> line.substring(line.indexOf(':') + 1).strip())
                    .findFirst()
                    .orElse(architecture);
        } catch (IOException e) {
            return architecture;
        }
    }

    private static List<String> detectGpus() throws InterruptedException {
        try {
            Process query =
                    new ProcessBuilder(
                                    "nvidia-smi",
                                    "--query-gpu=name,memory.total,driver_version",
                                    "--format=csv,noheader")
                            .redirectError(ProcessBuilder.Redirect.DISCARD)
                            .start();
            try (BufferedReader output = query.inputReader()) {
                boolean answered = query.waitFor(10, TimeUnit.SECONDS) && query.exitValue() == 0;
                return answered ? output.lines().toList() : List.of();
            } finally {
                query.destroy();
            }
        } catch (IOException e) {
            return List.of();
        }
    }
}
