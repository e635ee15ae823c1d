package io.flinkgpu.hook;

import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.apache.flink.annotation.Internal;

/**
 * A statement's plan, with what is expected of each node before it runs.
 *
 * @param nodes by their ids in the plan
 * @param warnings about the tables that the statement reads
 */
@Internal
public record Forecast(PlanReport plan, Map<Integer, Node> nodes, List<Reason> warnings) {
    /** What an estimate rests on, from the best to the worst. */
    public enum Basis {
        /** The statistics or the lengths of files that exist. */
        DATA,
        /** What earlier statements are expected to write. */
        STAND_IN,
        /** Flink's default for a table of unknown size. */
        UNKNOWN;

        public Basis and(Basis other) {
            return compareTo(other) > 0 ? this : other;
        }
    }

    /**
     * @param rows of its output
     * @param bytes of those rows in columnar form
     * @param standIn the name of the table, if the node scans a stand-in for it
     * @param origin how Flink's plans describe the node that it stands for, unless a pass added it
     * @param convertsFiles whether the GPU parses text or writes files in it
     */
    public record Node(
            double rows,
            double bytes,
            Basis basis,
            Optional<String> standIn,
            List<Decline> declines,
            List<Files> hostDecoded,
            Optional<String> origin,
            boolean convertsFiles) {}

    /** Values that a function's kernel leaves to Flink's code. */
    public record Decline(String function, String values) {}

    /**
     * Files that a scan on the GPU would leave to Flink's reader.
     *
     * @param example the path of one of them
     * @param isSample whether the count and the bytes are scaled up from some of the files
     */
    public record Files(Reason reason, long count, long bytes, String example, boolean isSample) {}

    public Node of(PlanReport.Node node) {
        return Objects.requireNonNull(nodes.get(node.id()));
    }
}
