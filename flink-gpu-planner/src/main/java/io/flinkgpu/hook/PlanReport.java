package io.flinkgpu.hook;

import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.flink.annotation.Internal;

/**
 * Describes a statement's plan, and where each node runs, for tools such as the {@code flink-gpu}
 * command. It uses no class of Calcite, so the application's class loader can load it.
 *
 * @param nodes each once, after the first node that reads it
 * @param roots the ids of the nodes that nothing reads
 */
@Internal
public record PlanReport(List<Node> nodes, List<Integer> roots) {
    /** Where a node runs. */
    public enum Place {
        GPU,
        CONVERSION,
        FLINK
    }

    /**
     * @param id the number that operator names and metrics give it
     * @param reasons why it stays on Flink, or which of its expressions Flink's code evaluates
     */
    public record Node(
            int id,
            String name,
            Place place,
            Map<String, String> terms,
            List<Reason> reasons,
            List<Integer> inputs) {}

    /** A planner that can report its plans. */
    public interface Source {
        /**
         * From now on, gives the observer each plan that the plugin has seen, on the planning
         * thread.
         */
        void observe(Consumer<PlanReport> observer);

        /** The stand-ins of a preview count only for the statements that it plans. */
        ScriptPreview newPreview();
    }

    public Node node(int id) {
        return nodes.stream().filter(node -> node.id() == id).findFirst().orElseThrow();
    }

    public long count(Place place) {
        return nodes.stream().filter(node -> node.place() == place).count();
    }
}
