package io.flinkgpu.cluster;

import static org.apache.flink.util.Preconditions.checkState;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A process that a test owns, with its output and errors in one file. Closing it kills it. */
public final class ChildProcess implements AutoCloseable {
    /** Flags for a short-lived JVM, in which the optimizing compiler costs more than it saves. */
    public static final String QUICK_START =
            "-XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=256m";

    /** Put before a command, this runs it under a user id that has no entry in /etc/passwd. */
    static final List<String> NAMELESS = List.of("unshare", "--user", "--map-user=54321");

    private static final Duration PATIENCE = Duration.ofMinutes(10);

    private final Process process;
    private final Path outputFile;

    public ChildProcess(ProcessBuilder command, Path outputFile) throws IOException {
        this.process =
                command.redirectErrorStream(true).redirectOutput(outputFile.toFile()).start();
        this.outputFile = outputFile;
    }

    /** Whether this machine allows the user namespaces that {@link #NAMELESS} needs. */
    static boolean canRunNameless() throws IOException, InterruptedException {
        return new ProcessBuilder("sh", "-c", String.join(" ", NAMELESS) + " true")
                        .start()
                        .waitFor()
                == 0;
    }

    /** All that it has printed so far. */
    public String output() throws IOException {
        return new String(Files.readAllBytes(outputFile), StandardCharsets.UTF_8);
    }

    public boolean isAlive() {
        return process.isAlive();
    }

    /** Writes a line to its standard input. */
    public void send(String line) throws IOException {
        process.outputWriter().append(line).append('\n').flush();
    }

    /** Waits for it to end, and gives its exit code. */
    public int awaitExit() throws IOException, InterruptedException {
        if (!process.waitFor(PATIENCE.toSeconds(), TimeUnit.SECONDS)) {
            throw new AssertionError("The process did not end:\n" + output());
        }
        return process.exitValue();
    }

    /** Waits for it to end without an error, and gives its output. */
    String awaitSuccess() throws IOException, InterruptedException {
        if (awaitExit() != 0) {
            throw new AssertionError(
                    "The process ended with " + process.exitValue() + ":\n" + output());
        }
        return output();
    }

    /** Waits until it prints something that matches. */
    public MatchResult awaitOutput(Pattern pattern) throws IOException, InterruptedException {
        return awaitOutput(pattern, 0);
    }

    /** The same, after the first characters of its output. */
    public MatchResult awaitOutput(Pattern pattern, int skipped)
            throws IOException, InterruptedException {
        Instant deadline = Instant.now().plus(PATIENCE);
        while (true) {
            boolean hope = process.isAlive() && Instant.now().isBefore(deadline);
            Matcher matcher = pattern.matcher(output());
            if (matcher.find(skipped)) {
                return matcher.toMatchResult();
            }
            if (!hope) {
                throw new AssertionError("The process never printed " + pattern + ":\n" + output());
            }
            Thread.sleep(100);
        }
    }

    /** Stops all its threads and leaves its sockets open, like a machine that hangs. */
    public void freeze() throws IOException, InterruptedException {
        signal("STOP");
    }

    /** Lets a frozen process go on. */
    public void thaw() throws IOException, InterruptedException {
        signal("CONT");
    }

    /** Ends it with no chance to clean up, and waits until it is gone. */
    public void kill() {
        process.descendants().forEach(ProcessHandle::destroyForcibly);
        process.destroyForcibly().onExit().join();
    }

    public long pid() {
        return process.pid();
    }

    private void signal(String name) throws IOException, InterruptedException {
        checkState(process.isAlive(), "Process %s has ended", pid());
        int code = new ProcessBuilder("sh", "-c", "kill -" + name + " " + pid()).start().waitFor();
        checkState(code == 0, "Cannot send %s to process %s", name, pid());
    }

    @Override
    public void close() {
        kill();
    }
}
