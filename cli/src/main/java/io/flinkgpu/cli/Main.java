package io.flinkgpu.cli;

import io.flinkgpu.benchmarks.session.RootCause;
import io.flinkgpu.cli.script.ScriptException;
import java.util.Objects;
import org.apache.flink.annotation.Internal;
import org.apache.flink.runtime.util.EnvironmentInformation;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.IVersionProvider;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ScopeType;

/** The entry point of bin/flink-gpu. Exits with 1 on a failure and 2 on a wrong command line. */
@Internal
@Command(
        name = "flink-gpu",
        description = "Runs Flink batch SQL on NVIDIA GPUs.",
        scope = ScopeType.INHERIT,
        mixinStandardHelpOptions = true,
        sortOptions = false,
        usageHelpWidth = 100,
        versionProvider = Main.Version.class,
        subcommands = {
            DemoCommand.class,
            SqlCommand.class,
            ExplainCommand.class,
            BenchCommand.class,
            DoctorCommand.class,
            InstallCommand.class
        })
public final class Main {
    private static final String LOG_CONFIGURATION = "log4j2.configurationFile";

    @Option(
            names = "--stack-trace",
            scope = ScopeType.INHERIT,
            description = "Show the stack trace of a failure.")
    boolean stackTrace;

    public static void main(String[] arguments) {
        if (System.getProperty(LOG_CONFIGURATION) == null) {
            System.setProperty(LOG_CONFIGURATION, "classpath:io/flinkgpu/cli/log4j2.properties");
        }
        System.exit(commandLine().execute(arguments));
    }

    static CommandLine commandLine() {
        Main main = new Main();
        return new CommandLine(main)
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setParameterExceptionHandler((mistake, arguments) -> reportMistake(mistake))
                .setExecutionExceptionHandler(
                        (failure, command, parsed) -> main.reportFailure(failure, command));
    }

    private static int reportMistake(ParameterException mistake) {
        CommandLine command = mistake.getCommandLine();
        command.getErr()
                .printf(
                        "flink-gpu: %s (see '%s --help')%n",
                        mistake.getMessage(), command.getCommandSpec().qualifiedName());
        return CommandLine.ExitCode.USAGE;
    }

    private int reportFailure(Exception failure, CommandLine command) {
        command.getOut().flush();
        command.getErr()
                .println(
                        failure instanceof ScriptException
                                ? failure.getMessage()
                                : "flink-gpu: " + RootCause.of(failure));
        if (stackTrace) {
            failure.printStackTrace(command.getErr());
        }
        command.getErr().flush();
        return CommandLine.ExitCode.SOFTWARE;
    }

    static final class Version implements IVersionProvider {
        @Override
        public String[] getVersion() {
            String version = Main.class.getPackage().getImplementationVersion();
            return new String[] {
                "flink-gpu %s for Flink %s"
                        .formatted(
                                Objects.toString(version, "(unpackaged)"),
                                EnvironmentInformation.getVersion())
            };
        }
    }
}
