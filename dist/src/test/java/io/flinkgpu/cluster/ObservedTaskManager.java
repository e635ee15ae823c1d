package io.flinkgpu.cluster;

import io.flinkgpu.shuffle.store.BlockNetwork;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.util.UUID;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.apache.flink.runtime.taskexecutor.TaskManagerRunner;

/** Flink's TaskManager, which also prints what it holds and has fetched whenever a test asks. */
public final class ObservedTaskManager {
    private static final String REPORT = "[report %s] ";

    private ObservedTaskManager() {}

    /** Waits a while for the TaskManager to hold nothing. */
    public static Report ask(ChildProcess taskManager) throws IOException, InterruptedException {
        UUID question = UUID.randomUUID();
        taskManager.send(question.toString());
        MatchResult answer =
                taskManager.awaitOutput(
                        Pattern.compile(
                                Pattern.quote(REPORT.formatted(question)) + "(\\d+) (.*)\\R"));
        return new Report(Long.parseLong(answer.group(1)), answer.group(2));
    }

    /** The leaks are in words, and empty if there are none. */
    public record Report(long fetchedBlocks, String leaks) {}

    public static void main(String[] arguments) throws Exception {
        new Thread(() -> TaskManagerRunner.runTaskManagerProcessSecurely(arguments)).start();
        BufferedReader questions =
                new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        for (String question = questions.readLine();
                question != null;
                question = questions.readLine()) {
            for (int i = 0; i < 600 && !BlockNetwork.leaks().isEmpty(); i++) {
                Thread.sleep(100);
            }
            System.out.println(
                    REPORT.formatted(question)
                            + BlockNetwork.running()
                                    .map(network -> network.traffic().blocks())
                                    .orElse(0L)
                            + " "
                            + String.join(", ", BlockNetwork.leaks()));
        }
    }
}
