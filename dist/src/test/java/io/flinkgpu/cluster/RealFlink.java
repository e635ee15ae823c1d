package io.flinkgpu.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * A private copy of Flink's own distribution, with its scripts. It comes from conda-forge's
 * apache-flink, in the environment that the property {@code flinkgpu.test.flink-env} names.
 */
final class RealFlink {
    private final Path environment;
    private final Path root;
    private final Path scratch;
    private final int restPort;
    private final int gatewayPort;

    /** Aborts the test if the property is not set. */
    RealFlink(Path folder) throws IOException {
        String named = System.getProperty("flinkgpu.test.flink-env", "");
        assumeTrue(!named.isEmpty(), "Name an environment with -Dflinkgpu.test.flink-env");
        environment = Path.of(named).toAbsolutePath();
        root = Files.createDirectory(folder.resolve("flink"));
        scratch = Files.createDirectory(folder.resolve("scratch"));
        for (String part : List.of("bin", "conf", "lib", "opt", "plugins")) {
            copy(
                    only(environment.resolve("lib"), "python3.??").resolve("site-packages/pyflink"),
                    part);
        }
        // Apache's archive has this jar, and the Python package does not.
        Files.copy(
                BuildOutput.jobLibrary("flink-sql-gateway"),
                root.resolve("opt/flink-sql-gateway.jar"));

        InetAddress loopback = InetAddress.getLoopbackAddress();
        try (ServerSocket rpc = new ServerSocket(0, 1, loopback);
                ServerSocket rest = new ServerSocket(0, 1, loopback);
                ServerSocket gateway = new ServerSocket(0, 1, loopback)) {
            restPort = rest.getLocalPort();
            gatewayPort = gateway.getLocalPort();
            Path config = root.resolve("conf/config.yaml");
            Files.writeString(
                    config,
                    Files.readString(config).replace("port: 6123", "port: " + rpc.getLocalPort()));
            Files.writeString(
                    config,
                    """
                    rest.bind-address: localhost
                    rest.port: %d
                    sql-gateway.endpoint.rest.address: localhost
                    sql-gateway.endpoint.rest.bind-address: localhost
                    sql-gateway.endpoint.rest.port: %d
                    env.java.default-opts.all: %s -Djava.io.tmpdir=%s
                    env.log.dir: %4$s
                    env.pid.dir: %4$s
                    table.gpu.placement: always
                    """
                            .formatted(restPort, gatewayPort, ChildProcess.QUICK_START, scratch),
                    StandardOpenOption.APPEND);
        }
    }

    private void copy(Path distribution, String part) throws IOException {
        try (Stream<Path> files = Files.walk(distribution.resolve(part))) {
            for (Path file : files.toList()) {
                Files.copy(
                        file,
                        root.resolve(distribution.relativize(file)),
                        StandardCopyOption.COPY_ATTRIBUTES);
            }
        }
    }

    /** The one file of a folder that matches. */
    static Path only(Path folder, String glob) throws IOException {
        List<Path> found = new ArrayList<>();
        try (DirectoryStream<Path> files = Files.newDirectoryStream(folder, glob)) {
            files.forEach(found::add);
        }
        assertThat(found).as("%s in %s", glob, folder).hasSize(1);
        return found.get(0);
    }

    Path root() {
        return root;
    }

    Path python() {
        return environment.resolve("bin/python");
    }

    RestApi rest() {
        return new RestApi(URI.create("http://localhost:" + restPort));
    }

    String jdbcUrl() {
        return "jdbc:flink://localhost:" + gatewayPort;
    }

    /** Starts a command in Flink's folder. */
    ChildProcess start(List<String> command) throws IOException {
        ProcessBuilder builder = new ProcessBuilder(command).directory(root.toFile());
        Map<String, String> variables = builder.environment();
        variables
                .keySet()
                .removeIf(name -> name.startsWith("HADOOP_") || name.equals("FLINK_CONF_DIR"));
        variables.put("FLINK_HOME", root.toString());
        variables.put("JAVA_HOME", System.getProperty("java.home"));
        variables.put("HOME", scratch.toString());
        // conda-forge's native protobuf aborts in a Python function, without the plugin too.
        variables.put("PROTOCOL_BUFFERS_PYTHON_IMPLEMENTATION", "python");
        variables.merge("PATH", python().getParent() + ":", (rest, first) -> first + rest);
        return new ChildProcess(builder, Files.createTempFile(scratch, "output", ".txt"));
    }

    /** Runs a command that has to succeed, and gives its output. */
    String run(String... command) throws IOException, InterruptedException {
        return run(List.of(command));
    }

    String run(List<String> command) throws IOException, InterruptedException {
        try (ChildProcess process = start(command)) {
            return process.awaitSuccess();
        }
    }
}
