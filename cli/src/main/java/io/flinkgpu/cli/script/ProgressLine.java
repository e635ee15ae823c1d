package io.flinkgpu.cli.script;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.FilterOutputStream;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.apache.flink.annotation.Internal;
import org.apache.flink.runtime.execution.ExecutionState;
import org.apache.flink.runtime.executiongraph.AccessExecutionGraph;
import org.apache.flink.runtime.executiongraph.AccessExecutionJobVertex;
import org.apache.flink.table.operations.Operation;
import org.apache.flink.util.concurrent.ExecutorThreadFactory;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Shows on one line of a terminal how far a long statement has come. The line is erased before
 * anything else is printed, and the cursor rests at its start, so that a log message replaces it.
 */
@Internal
public final class ProgressLine implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(ProgressLine.class);
    private static final Duration PERIOD = Duration.ofSeconds(1);
    private static final String ERASE = "\033[K";

    private record Running(int line, long startNanos) {}

    private final PrintWriter terminal;
    private final Callable<List<AccessExecutionGraph>> jobs;
    private final PrintStream standardOut = System.out;
    private final PrintStream standardError = System.err;
    private final ScheduledExecutorService clock =
            Executors.newSingleThreadScheduledExecutor(new ExecutorThreadFactory("progress"));

    private @Nullable Running running;
    private boolean shown;

    /** Whether other output has left the cursor in the middle of a line. */
    private boolean midLine;

    /**
     * @param jobs gives the jobs that are running
     */
    public ProgressLine(PrintWriter terminal, Callable<List<AccessExecutionGraph>> jobs) {
        this.terminal = terminal;
        this.jobs = jobs;
    }

    /** Until closing, redraws the line every second, and erases it for the standard streams. */
    @SuppressWarnings("FutureReturnValueIgnored") // Closing ends it.
    public void start() {
        // The print connector and users' functions write to these.
        System.setOut(beside(standardOut));
        System.setErr(beside(standardError));
        clock.scheduleWithFixedDelay(
                this::redraw, PERIOD.toMillis(), PERIOD.toMillis(), TimeUnit.MILLISECONDS);
    }

    /** The same handler, whose statements this line follows. */
    public StatementHandler following(StatementHandler handler) {
        return new StatementHandler() {
            @Override
            public void handle(Script.Statement statement, Operation operation) throws Exception {
                follow(new Running(statement.line(), System.nanoTime()));
                try {
                    handler.handle(statement, operation);
                } finally {
                    follow(null);
                }
            }

            @Override
            public void failed(Script.Statement statement, ScriptException failure)
                    throws ScriptException {
                handler.failed(statement, failure);
            }
        };
    }

    /** A stream for other output that may go to the same terminal. */
    PrintStream beside(PrintStream other) {
        return new PrintStream(
                new FilterOutputStream(other) {
                    @Override
                    public void write(int value) {
                        write(new byte[] {(byte) value}, 0, 1);
                    }

                    @Override
                    public void write(byte[] text, int offset, int length) {
                        synchronized (ProgressLine.this) {
                            erase();
                            other.write(text, offset, length);
                            midLine = length == 0 ? midLine : text[offset + length - 1] != '\n';
                        }
                    }
                },
                true,
                UTF_8);
    }

    private synchronized void follow(@Nullable Running statement) {
        erase();
        running = statement;
    }

    void redraw() {
        try {
            draw(stages(jobs.call()));
        } catch (Exception e) {
            LOG.debug("A job ended while its progress was read", e);
        }
    }

    private synchronized void draw(String stages) {
        if (running == null || midLine) {
            return;
        }
        long seconds = Duration.ofNanos(System.nanoTime() - running.startNanos()).toSeconds();
        if (seconds > 0 || !stages.isEmpty()) {
            terminal.printf(
                    Locale.ROOT, "line %d: %d s%s%s\r", running.line(), seconds, stages, ERASE);
            terminal.flush();
            shown = true;
        }
    }

    private static String stages(List<AccessExecutionGraph> jobs) {
        List<AccessExecutionJobVertex> stages =
                jobs.stream()
                        .<AccessExecutionJobVertex>flatMap(
                                job -> job.getAllVertices().values().stream())
                        .toList();
        if (stages.isEmpty()) {
            return "";
        }
        // Flink's adaptive scheduler adds stages, and their tasks, as their inputs end.
        int waiting = jobs.stream().mapToInt(AccessExecutionGraph::getPendingOperatorCount).sum();
        List<ExecutionState> tasks =
                stages.stream()
                        .flatMap(stage -> Arrays.stream(stage.getTaskVertices()))
                        .map(task -> task.getExecutionState())
                        .toList();
        return String.format(
                Locale.ROOT,
                "; tasks: %d finished, %d running%s",
                tasks.stream().filter(ExecutionState.FINISHED::equals).count(),
                tasks.stream().filter(ExecutionState.RUNNING::equals).count(),
                waiting > 0 ? "; operators to come: " + waiting : "");
    }

    private synchronized void erase() {
        if (shown) {
            terminal.print(ERASE);
            terminal.flush();
            shown = false;
        }
    }

    @Override
    public void close() {
        clock.shutdownNow();
        follow(null);
        System.setOut(standardOut);
        System.setErr(standardError);
    }
}
