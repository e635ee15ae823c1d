package io.flinkgpu.benchmarks.process;

import java.io.BufferedReader;
import java.io.BufferedWriter;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.flink.annotation.Internal;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ConfigurationUtils;
import org.apache.flink.util.FileUtils;
import org.apache.flink.util.FlinkRuntimeException;
import org.apache.flink.util.IOUtils;

/**
 * Starts a child JVM, such as a TaskManager, and talks to it: each question and each answer is one
 * line. The child answers through {@link ParentChannel}, and all else that it prints goes to a log
 * file.
 */
@Internal
public final class JavaProcess implements AutoCloseable {
    private static final Duration ANSWER_PATIENCE = Duration.ofMinutes(5);
    private static final Duration EXIT_PATIENCE = Duration.ofSeconds(15);
    private static final int LAST_LINES = 30;

    private final Path log;
    private final Path folder;
    private final Process process;
    private final Thread listener;

    /** An empty one follows the last. */
    private final BlockingQueue<Optional<String>> answers = new LinkedBlockingQueue<>();

    /** Says how to start a process that has a temporary folder of its own. */
    public interface Launch {
        ProcessBuilder in(Path folder) throws IOException;
    }

    public JavaProcess(Path log, Launch launch) {
        this.log = log.toAbsolutePath();
        try {
            Files.createDirectories(this.log.resolveSibling("."));
            folder = Files.createTempDirectory("flink-gpu-process");
            process = launch.in(folder).redirectErrorStream(true).start();
        } catch (IOException e) {
            throw new UncheckedIOException("Cannot start the process whose log is " + log, e);
        }
        listener = new Thread(this::listen, "output of " + log.getFileName());
        listener.setDaemon(true);
        listener.start();
    }

    /**
     * Runs on this JVM's classpath. Its first argument is a folder whose config.yaml has the
     * options.
     */
    JavaProcess(
            Path log,
            Class<?> mainClass,
            long heapBytes,
            boolean withGpu,
            Configuration options,
            List<String> arguments) {
        this(
                log,
                folder -> {
                    Files.write(
                            folder.resolve("config.yaml"),
                            ConfigurationUtils.convertConfigToWritableLines(options, true));
                    ProcessBuilder command = new ProcessBuilder(java(folder, heapBytes, withGpu));
                    command.command().addAll(List.of(mainClass.getName(), folder.toString()));
                    command.command().addAll(arguments);
                    if (!withGpu) {
                        command.environment().put("CUDA_VISIBLE_DEVICES", "");
                    }
                    return command;
                });
    }

    /** This JVM's flags, such as its collector, hold for the new one too. */
    private static List<String> java(Path folder, long heapBytes, boolean withGpu) {
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        ManagementFactory.getRuntimeMXBean().getInputArguments().stream()
                .filter(flag -> Stream.of("--add-opens", "-XX:", "-D").anyMatch(flag::startsWith))
                .forEach(command::add);
        command.addAll(
                List.of(
                        "-Xmx" + (heapBytes >> 20) + "m",
                        "-XX:MaxDirectMemorySize=1t",
                        "-Djava.io.tmpdir=" + folder,
                        "-Dlog4j2.configurationFile=classpath:io/flinkgpu/benchmarks/process/log4j2.properties",
                        "-cp",
                        Arrays.stream(
                                        System.getProperty("java.class.path")
                                                .split(File.pathSeparator))
                                .filter(
                                        entry ->
                                                withGpu
                                                        || !new File(entry)
                                                                .getName()
                                                                .startsWith("cudf-"))
                                .collect(Collectors.joining(File.pathSeparator))));
        return command;
    }

    private void listen() {
        try (BufferedReader output = process.inputReader();
                BufferedWriter file = Files.newBufferedWriter(log)) {
            for (String line = output.readLine(); line != null; line = output.readLine()) {
                int mark = line.indexOf(ParentChannel.ANSWER);
                if (mark >= 0) {
                    answers.add(Optional.of(line.substring(mark + ParentChannel.ANSWER.length())));
                } else {
                    file.append(line).append('\n').flush();
                }
            }
        } catch (IOException e) {
            process.destroyForcibly();
        } finally {
            answers.add(Optional.empty());
        }
    }

    /** Sends a line, and waits for the one that answers it. */
    public String ask(String question) throws InterruptedException {
        try {
            process.outputWriter().append(question).append('\n').flush();
        } catch (IOException e) {
            throw failure("has ended");
        }
        Optional<String> answer = answers.poll(ANSWER_PATIENCE.toSeconds(), TimeUnit.SECONDS);
        if (answer == null || answer.isEmpty()) {
            // A late answer must not pass for that of the next question.
            process.destroyForcibly();
            throw failure(answer == null ? "does not answer" : "has ended");
        }
        return answer.get();
    }

    void checkAlive() throws InterruptedException {
        if (!process.isAlive()) {
            throw failure("has ended");
        }
    }

    private FlinkRuntimeException failure(String what) throws InterruptedException {
        listener.join(1000);
        String end;
        try {
            List<String> lines =
                    Files.readAllLines(log).stream()
                            .filter(line -> !line.startsWith("\t"))
                            .toList();
            end =
                    String.join(
                            "\n",
                            lines.subList(Math.max(0, lines.size() - LAST_LINES), lines.size()));
        } catch (IOException e) {
            end = e.toString();
        }
        return new FlinkRuntimeException(
                "A process " + what + ". Its log, " + log + ", ends:\n" + end);
    }

    /** Tells it to exit, without waiting. */
    void dismiss() {
        IOUtils.closeQuietly(process.getOutputStream());
    }

    @Override
    public void close() {
        dismiss();
        process.onExit()
                .completeOnTimeout(process, EXIT_PATIENCE.toSeconds(), TimeUnit.SECONDS)
                .join();
        if (process.isAlive()) {
            process.destroyForcibly().onExit().join();
        }
        FileUtils.deleteDirectoryQuietly(folder.toFile());
    }
}
