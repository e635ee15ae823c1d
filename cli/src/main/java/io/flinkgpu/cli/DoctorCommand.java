package io.flinkgpu.cli;

import io.flinkgpu.cli.doctor.Doctor;
import io.flinkgpu.cli.doctor.Finding;
import io.flinkgpu.cli.install.FlinkInstallation;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/**
 * {@code flink-gpu doctor}, which checks that this machine and a Flink installation can run the
 * plugin, and prints what to mend.
 */
@Command(
        name = "doctor",
        description = "Checks this machine and a Flink installation, then runs one query.")
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
final class DoctorCommand implements Callable<Integer> {
    @Spec CommandSpec spec;

    @Parameters(
            paramLabel = "FLINK_HOME",
            arity = "0..1",
            description =
                    "The installation to check. Default: none, and the command's own Flink runs the query.")
    @Nullable Path home;

    @Override
    public Integer call() throws IOException, InterruptedException {
        PrintWriter out = spec.commandLine().getOut();
        List<Finding.Level> levels = new ArrayList<>();
        Doctor doctor =
                new Doctor(
                        NvidiaDriver.cuda(),
                        finding -> {
                            levels.add(finding.level());
                            out.println(finding.describe());
                            out.flush();
                        });
        if (home == null) {
            doctor.examine();
        } else {
            doctor.examine(FlinkInstallation.of(home, System.getenv()));
        }
        int failures = Collections.frequency(levels, Finding.Level.FAIL);
        out.printf(
                "%nFailures: %d. Warnings: %d.%n",
                failures, Collections.frequency(levels, Finding.Level.WARN));
        out.flush();
        return failures == 0 ? 0 : 1;
    }
}
