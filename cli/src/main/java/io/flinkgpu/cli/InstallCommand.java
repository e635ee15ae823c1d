package io.flinkgpu.cli;

import static org.apache.flink.util.Preconditions.checkArgument;

import io.flinkgpu.cli.install.FlinkInstallation;
import io.flinkgpu.cli.install.Installer;
import io.flinkgpu.cli.install.Jars;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.apache.flink.configuration.MemorySize;
import org.apache.flink.runtime.util.Hardware;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/**
 * {@code flink-gpu install}, which puts the plugin's jars and options into a Flink installation, or
 * takes them out again with {@code --undo}.
 */
@Command(
        name = "install",
        description = "Puts the plugin into a Flink installation, or takes it out again.")
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
final class InstallCommand implements Callable<Integer> {
    private static final long MIN_MEBIBYTES = 256;
    private static final long MAX_DEFAULT_GIBIBYTES = 16;

    @Spec CommandSpec spec;

    @Parameters(paramLabel = "FLINK_HOME", description = "The folder with Flink's lib/ and conf/.")
    Path home;

    @Option(names = "--undo", description = "Remove the jars and options that were installed.")
    boolean undo;

    @Option(
            names = "--off-heap",
            paramLabel = "SIZE",
            description =
                    "The plugin's host memory in each TaskManager, on top of its size. Default: a quarter of this machine's, from 1g to 16g.")
    @Nullable String offHeap;

    @Option(
            names = "--cudf",
            paramLabel = "JAR",
            description =
                    "The cuDF jar to install. Default: the command's own, which must suit the driver.")
    @Nullable Path cudf;

    @Option(
            names = "--no-cudf",
            description = "Leave cuDF out, for a JobManager, a client or a CPU worker.")
    boolean noCudf;

    @Option(
            names = "--parquet",
            negatable = true,
            description =
                    "Also put Flink's Parquet format and Hadoop's client into lib/, for connectors and jobs that expect them there. They take the place of any that a job bundles. Parquet tables work without this.")
    boolean parquet;

    @Override
    public Integer call() throws IOException {
        if (noCudf && cudf != null) {
            throw new ParameterException(spec.commandLine(), "Give --cudf or --no-cudf, not both");
        }
        MemorySize hostMemory = hostMemory();
        PrintWriter out = spec.commandLine().getOut();
        Installer installer = new Installer(FlinkInstallation.of(home, System.getenv()), out);
        if (undo) {
            installer.undo();
        } else {
            Jars own = Jars.ofThisCommand();
            boolean hasOwnHadoop =
                    !Objects.toString(System.getenv("HADOOP_CLASSPATH"), "").isBlank();
            installer.install(
                    new Installer.Request(own, cudf(own), hostMemory, parquet, hasOwnHadoop));
        }
        out.flush();
        return 0;
    }

    /**
     * bin/flink-gpu puts cuDF on the classpath only if it suits the driver, or there is no driver.
     */
    private Optional<Path> cudf(Jars own) {
        if (noCudf || cudf != null) {
            return Optional.ofNullable(cudf);
        }
        Optional<Path> suited =
                own.holding(Jars.CUDF)
                        .filter(jar -> NvidiaDriver.cuda().orElse(Integer.MAX_VALUE) >= 12);
        checkArgument(
                suited.isPresent(),
                "No cuDF jar at hand suits this machine's driver: fetch one as docs/deployment.md says and name it with --cudf, or pass --no-cudf");
        return suited;
    }

    private MemorySize hostMemory() {
        if (offHeap == null) {
            long quarter = Math.round(Hardware.getSizeOfPhysicalMemory() / 4.0 / (1 << 30));
            return new MemorySize(Math.max(1, Math.min(quarter, MAX_DEFAULT_GIBIBYTES)) << 30);
        }
        try {
            MemorySize size = MemorySize.parse(offHeap);
            checkArgument(size.getMebiBytes() >= MIN_MEBIBYTES);
            return size;
        } catch (IllegalArgumentException e) {
            throw new ParameterException(
                    spec.commandLine(),
                    "--off-heap is '%s': give a size of %dm or more, such as 8g"
                            .formatted(offHeap, MIN_MEBIBYTES));
        }
    }
}
