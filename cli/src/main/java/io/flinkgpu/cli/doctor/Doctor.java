package io.flinkgpu.cli.doctor;

import io.flinkgpu.GpuOptions;
import io.flinkgpu.benchmarks.report.Machine;
import io.flinkgpu.cli.install.FlinkInstallation;
import io.flinkgpu.cli.install.Jars;
import io.flinkgpu.cli.install.PluginSettings;
import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.apache.flink.annotation.Internal;
import org.apache.flink.configuration.Configuration;

/**
 * Runs the checks of {@code flink-gpu doctor} on this machine and on a Flink installation, and
 * reports each {@link Finding} as soon as it is made.
 */
@Internal
public final class Doctor {
    private static final int OLDEST_CUDA = 12;
    private static final int PROBE_MINUTES = 5;

    private final Optional<Integer> cuda;
    private final Consumer<Finding> findings;

    /**
     * @param cuda the newest major CUDA version that the driver supports, if there is a driver
     */
    public Doctor(Optional<Integer> cuda, Consumer<Finding> findings) {
        this.cuda = cuda;
        this.findings = findings;
    }

    /** Checks this machine with the command's own Flink. */
    public void examine() throws IOException, InterruptedException {
        machine(Machine.detect());
        probe(List.of(System.getProperty("java.class.path")), new Configuration());
    }

    /** Checks this machine and an installation on it, whose own jars run the query. */
    public void examine(FlinkInstallation flink) throws IOException, InterruptedException {
        Machine machine = Machine.detect();
        Configuration options = flink.options();
        List<Finding> refused = OptionChecks.refusedValues(options, machine.memoryBytes());
        if (!refused.isEmpty()) {
            machine(machine);
            refused.forEach(findings);
            return;
        }
        List<Finding> files = new InstallationChecks(flink).run(machine.memoryBytes());
        machine(machine);
        files.forEach(findings);
        OptionChecks.surprises(options).forEach(findings);
        if (flink.versionProblem().isEmpty()
                && flink.classpath().holding(Jars.PLUGIN).isPresent()) {
            List<String> classpath = new ArrayList<>();
            flink.classpath().paths().forEach(jar -> classpath.add(jar.toString()));
            Optional.ofNullable(System.getenv("HADOOP_CLASSPATH"))
                    .filter(path -> !path.isBlank())
                    .ifPresent(classpath::add);
            classpath.add(ownJar());
            probe(classpath, options);
        }
    }

    private void machine(Machine machine) {
        findings.accept(Finding.ok("Java", machine.javaVersion()));
        if (cuda.isEmpty()) {
            findings.accept(
                    Finding.warn(
                            "driver",
                            "nvidia-smi finds no NVIDIA driver, so queries run on the CPU",
                            "on a GPU worker, install the driver; in a container, pass the GPU in"));
            return;
        }
        String fact = "it supports CUDA " + cuda.get();
        findings.accept(
                cuda.get() >= OLDEST_CUDA
                        ? Finding.ok("driver", fact)
                        : Finding.fail(
                                "driver",
                                fact,
                                "update it to one for CUDA " + OLDEST_CUDA + " or later"));
        findings.accept(
                machine.gpus().isEmpty()
                        ? Finding.fail(
                                "GPU",
                                "nvidia-smi lists none",
                                "run nvidia-smi to see why; in a container, pass the GPU in")
                        : Finding.ok("GPU", String.join("; ", machine.gpus())));
    }

    private void probe(List<String> classpath, Configuration options)
            throws IOException, InterruptedException {
        Process process =
                new ProcessBuilder(
                                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                                PluginSettings.JVM_FLAG,
                                "-Xmx1g",
                                "-XX:TieredStopAtLevel=1",
                                "-Dlog4j2.configurationFile=classpath:io/flinkgpu/cli/log4j2.properties",
                                "-cp",
                                String.join(File.pathSeparator, classpath),
                                Probe.class.getName(),
                                String.valueOf(cuda.isPresent()),
                                String.valueOf(options.get(GpuOptions.DEVICE_INDEX)),
                                String.valueOf(
                                        options.get(GpuOptions.ENGINE)
                                                == GpuOptions.EngineChoice.CUDF),
                                String.valueOf(
                                        options.get(GpuOptions.SHUFFLE_TRANSPORT)
                                                == GpuOptions.Transport.UCX))
                        .redirectErrorStream(true)
                        .start();
        process.onExit()
                .orTimeout(PROBE_MINUTES, TimeUnit.MINUTES)
                .whenComplete((ended, late) -> process.toHandle().destroyForcibly());
        boolean showsLog = System.getenv("FLINK_GPU_LOG") != null;
        String lastWords = "";
        try (BufferedReader output = process.inputReader()) {
            for (String line = output.readLine(); line != null; line = output.readLine()) {
                Optional<Finding> finding = Finding.decode(line);
                finding.ifPresent(findings);
                if (finding.isEmpty() && showsLog) {
                    System.err.println(line);
                }
                lastWords =
                        finding.isPresent() || line.isBlank() || line.startsWith("\t")
                                ? lastWords
                                : line;
            }
        }
        if (process.waitFor() != 0) {
            findings.accept(
                    Finding.fail(
                            "query",
                            "its JVM ended with code " + process.exitValue() + ": " + lastWords,
                            "FLINK_GPU_LOG=info shows all that it printed"));
        }
    }

    private static String ownJar() throws IOException {
        try {
            return Path.of(Probe.class.getProtectionDomain().getCodeSource().getLocation().toURI())
                    .toString();
        } catch (URISyntaxException e) {
            throw new IOException("Cannot find the command's jar", e);
        }
    }
}
