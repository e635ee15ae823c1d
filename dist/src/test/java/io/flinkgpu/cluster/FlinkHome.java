package io.flinkgpu.cluster;

import java.io.File;
import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.flink.client.cli.CliFrontend;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ConfigurationUtils;

/**
 * A folder laid out like a Flink installation, whose lib/ has the stock planner loader and no cuDF.
 */
public final class FlinkHome {
    private static final Pattern NOT_FLINKS =
            Pattern.compile("(cudf|duckdb|tpch|guava|picocli|progressbar|jline)[-_].*");
    private static final Pattern NOT_IN_DISTRIBUTION =
            Pattern.compile(
                    "(flink-parquet|flink-sql-orc|parquet|hadoop|commons-codec|zstd|jna|aircompressor|protobuf|commons-pool|commons-logging)-.*");
    private static final String LOGGING =
            """
            rootLogger.level = ${sys:log.level:-info}
            rootLogger.appenderRef.console.ref = console
            appender.console.type = Console
            appender.console.name = console
            appender.console.layout.type = PatternLayout
            appender.console.layout.pattern = %d{HH:mm:ss.SSS} %level %logger - %message%n
            """;

    private final Path root;

    public FlinkHome(Path root) throws IOException {
        this(root, name -> true);
    }

    /**
     * One with no Parquet and no Hadoop, as Flink is distributed, and with this conf/config.yaml.
     */
    public static FlinkHome asDistributed(Path root, String config) throws IOException {
        Files.writeString(
                Files.createDirectories(root.resolve("conf")).resolve("config.yaml"), config);
        return new FlinkHome(root, NOT_IN_DISTRIBUTION.asMatchPredicate().negate());
    }

    private FlinkHome(Path root, Predicate<String> wanted) throws IOException {
        this.root = root;
        Files.createDirectories(root.resolve("lib"));
        Files.writeString(root.resolve("log4j2.properties"), LOGGING);
        for (Path jar : BuildOutput.libraries()) {
            String name = jar.getFileName().toString();
            if (!NOT_FLINKS.matcher(name).matches() && wanted.test(name)) {
                install(jar);
            }
        }
    }

    /** Puts a jar into lib/ under its own name. */
    public FlinkHome install(Path jar) throws IOException {
        return install(jar, jar.getFileName().toString());
    }

    /** Puts a jar into lib/ under a name, which decides its place on the classpath. */
    public FlinkHome install(Path jar, String name) throws IOException {
        Files.copy(jar, root.resolve("lib").resolve(name));
        return this;
    }

    /** The jars of lib/, sorted by name as Flink's scripts sort them. */
    public List<Path> classpath() throws IOException {
        try (Stream<Path> jars = Files.list(root.resolve("lib"))) {
            return jars.filter(jar -> jar.toString().endsWith(".jar")).sorted().toList();
        }
    }

    /**
     * Starts a JVM on lib/ and then the user's own entries. It gets a folder of its own, whose
     * config.yaml has the options, and the arguments {@code --configDir FOLDER} before the others.
     */
    public ChildProcess start(
            Class<?> mainClass,
            Map<String, String> options,
            List<Path> userClasspath,
            String... arguments)
            throws IOException {
        Path folder = Files.createTempDirectory(root, mainClass.getSimpleName());
        Files.write(
                folder.resolve("config.yaml"),
                ConfigurationUtils.convertConfigToWritableLines(
                        Configuration.fromMap(options), true));
        return java(
                List.of(),
                folder,
                userClasspath,
                Stream.concat(
                                Stream.of(mainClass.getName(), "--configDir", folder.toString()),
                                Stream.of(arguments))
                        .toList());
    }

    /** Starts Flink's SQL client on conf/config.yaml. */
    public ChildProcess startSqlClient(String... arguments) throws IOException {
        return java(
                List.of(),
                Files.createTempDirectory(root, "SqlClient"),
                BuildOutput.sqlClient(),
                Stream.concat(
                                Stream.of(
                                        "-Dlog.level=error",
                                        "org.apache.flink.table.client.SqlClient"),
                                Stream.of(arguments))
                        .toList());
    }

    /**
     * Starts a program of the tests as 'flink run' does, on conf/config.yaml. The program and what
     * it bundles get Flink's class loader for jobs.
     *
     * @param wrapper the command that starts the JVM, if any
     */
    public ChildProcess runJob(
            List<String> wrapper, Class<?> program, List<Path> bundled, String... arguments)
            throws IOException, URISyntaxException {
        Path folder = Files.createTempDirectory(root, program.getSimpleName());
        Path jar = folder.resolve("job.jar");
        new JarOutputStream(Files.newOutputStream(jar), new Manifest()).close();
        List<String> command =
                new ArrayList<>(
                        List.of(
                                "-Dlog.level=warn",
                                CliFrontend.class.getName(),
                                "run",
                                "--class",
                                program.getName()));
        Stream.concat(Stream.of(ProcessCluster.testClasses()), bundled.stream())
                .forEach(entry -> command.addAll(List.of("--classpath", entry.toUri().toString())));
        command.add(jar.toString());
        command.addAll(List.of(arguments));
        return java(wrapper, folder, List.of(), command);
    }

    private ChildProcess java(
            List<String> wrapper,
            Path folder,
            List<Path> userClasspath,
            List<String> mainAndArguments)
            throws IOException {
        List<String> command = new ArrayList<>(wrapper);
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(
                List.of(
                        "-Xmx1g",
                        "-XX:+UseSerialGC",
                        "-XX:TieredStopAtLevel=1",
                        "-XX:ReservedCodeCacheSize=256m",
                        "--add-opens=java.base/java.nio=ALL-UNNAMED",
                        "--add-opens=java.base/java.util=ALL-UNNAMED",
                        "-Djava.io.tmpdir=" + folder,
                        "-Duser.home=" + folder,
                        "-Dlog4j2.configurationFile=" + root.resolve("log4j2.properties"),
                        "-cp",
                        Stream.concat(classpath().stream(), userClasspath.stream())
                                .map(Path::toString)
                                .collect(Collectors.joining(File.pathSeparator))));
        command.addAll(mainAndArguments);
        ProcessBuilder process = new ProcessBuilder(command).directory(folder.toFile());

        process.environment().put("FLINK_PLUGINS_DIR", root.resolve("plugins").toString());
        if (Files.exists(root.resolve("conf"))) {
            process.environment().put("FLINK_CONF_DIR", root.resolve("conf").toString());
        }
        return new ChildProcess(process, folder.resolve("output.log"));
    }
}
