package io.flinkgpu.e2e.memory;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** A JVM with this one's classpath, which logs warnings. Closing it ends it. */
final class ChildJvm implements AutoCloseable {
    private final Process process;
    private final BufferedReader lines;
    private final StringBuilder output = new StringBuilder();

    ChildJvm(Path temporary, Class<?> main, String... arguments) throws IOException {
        List<String> command =
                new ArrayList<>(
                        List.of(
                                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                                "--add-opens=java.base/java.nio=ALL-UNNAMED",
                                "-XX:TieredStopAtLevel=1",
                                "-Dlog4j2.configurationFile=classpath:io/flinkgpu/benchmarks/process/log4j2.properties",
                                "-Djava.io.tmpdir=" + temporary,
                                "-cp",
                                System.getProperty("java.class.path"),
                                main.getName()));
        command.addAll(List.of(arguments));
        process = new ProcessBuilder(command).redirectErrorStream(true).start();
        lines = process.inputReader(UTF_8);
    }

    /** Waits for a line with this start, and gives the rest of it. */
    String await(String start) throws IOException {
        for (String line = lines.readLine(); line != null; line = lines.readLine()) {
            output.append(line).append('\n');
            if (line.startsWith(start)) {
                return line.substring(start.length());
            }
        }
        throw new AssertionError("The process did not print '" + start + "', but:\n" + output);
    }

    /** Sends one byte to its standard input. */
    void signal() throws IOException {
        process.getOutputStream().write(0);
        process.getOutputStream().flush();
    }

    /** Sends it a SIGTERM, and waits for its end. */
    void terminate() throws InterruptedException {
        process.toHandle().destroy();
        process.waitFor();
    }

    /** What it has printed, as far as that was awaited. */
    String output() {
        return output.toString();
    }

    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
    }
}
