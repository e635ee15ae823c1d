package io.flinkgpu.benchmarks.estimate;

import java.util.Arrays;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.apache.flink.runtime.execution.ExecutionState;
import org.apache.flink.runtime.executiongraph.AccessExecutionJobVertex;
import org.apache.flink.runtime.executiongraph.AccessExecutionVertex;

/** Shares the time of a finished job among its tasks, so that overlapping stages add up to it. */
final class StageTimes {
    /** A task's start and end, in milliseconds. */
    record Span(long start, long end) {
        double seconds() {
            return (end - start) / 1e3;
        }
    }

    /** At each start or end, the seconds that a task would have got by then had it always run. */
    private final NavigableMap<Long, Double> earned = new TreeMap<>();

    StageTimes(List<Span> tasks) {
        NavigableMap<Long, Integer> changes = new TreeMap<>();
        for (Span task : tasks) {
            changes.merge(task.start(), 1, Integer::sum);
            changes.merge(task.end(), -1, Integer::sum);
        }
        int running = 0;
        long before = 0;
        double seconds = 0;
        for (var change : changes.entrySet()) {
            seconds += running == 0 ? 0 : new Span(before, change.getKey()).seconds() / running;
            earned.put(change.getKey(), seconds);
            running += change.getValue();
            before = change.getKey();
        }
    }

    /** The attempts that have finished. The clock may have been set back while one ran. */
    static List<Span> tasks(AccessExecutionJobVertex stage) {
        return Arrays.stream(stage.getTaskVertices())
                .map(AccessExecutionVertex::getCurrentExecutionAttempt)
                .filter(attempt -> attempt.getState() == ExecutionState.FINISHED)
                .map(
                        attempt ->
                                new Span(
                                        attempt.getStateTimestamp(ExecutionState.DEPLOYING),
                                        attempt.getStateTimestamp(ExecutionState.FINISHED)))
                .filter(task -> task.start() <= task.end())
                .toList();
    }

    /** The part of the job's time that goes to some of its tasks. */
    double seconds(List<Span> tasks) {
        return tasks.stream()
                .mapToDouble(
                        task ->
                                earned.floorEntry(task.end()).getValue()
                                        - earned.floorEntry(task.start()).getValue())
                .sum();
    }
}
