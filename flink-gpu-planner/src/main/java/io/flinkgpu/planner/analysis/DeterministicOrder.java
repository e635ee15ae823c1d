package io.flinkgpu.planner.analysis;

import static org.apache.flink.configuration.BatchExecutionOptions.ADAPTIVE_AUTO_PARALLELISM_AVG_DATA_VOLUME_PER_TASK;

import io.flinkgpu.formats.files.DataFile;
import io.flinkgpu.planner.physical.FlinkNodes;
import io.flinkgpu.planner.physical.Planning;
import io.flinkgpu.planner.preview.StandIns;
import io.flinkgpu.planner.scan.FileTables;
import io.flinkgpu.planner.scan.LakehouseScans;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Exchange;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.TableScan;
import org.apache.calcite.rel.core.Union;
import org.apache.calcite.rel.core.Values;

/**
 * Tells where stock Flink can give a node's rows in the same order on every run. One task reads a
 * file, and every operator gives the same order for the same input. The order starts to vary where
 * an exchange has several senders, since a receiver takes their rows as they arrive.
 *
 * <p>This errs towards a fixed order. A task that reads several subpartitions of a hash exchange
 * starts at a random one, and only the scheduler knows whether any will.
 */
final class DeterministicOrder {
    /** From the weakest promise to the strongest. */
    private enum Order {
        VARIES,
        FIXED_IN_EACH_TASK,
        ONE_STREAM
    }

    /** Flink's scheduler gives a stage one task for each so many bytes of input. */
    private final long bytesPerTask;

    private final StandIns standIns;

    private final Map<RelNode, Order> orders = new IdentityHashMap<>();
    private final Map<RelNode, Optional<Long>> fileSizes = new IdentityHashMap<>();

    DeterministicOrder(Planning planning) {
        this.standIns = planning.settings().standIns();
        this.bytesPerTask =
                planning.settings()
                        .config()
                        .get(ADAPTIVE_AUTO_PARALLELISM_AVG_DATA_VOLUME_PER_TASK)
                        .getBytes();
    }

    /** Whether each task has the same rows, in the same order, on every run. */
    boolean holdsInEachTask(RelNode node) {
        return order(node) != Order.VARIES;
    }

    /** Whether one task has all the rows, in the same order on every run. */
    boolean isOneStream(RelNode node) {
        return order(node) == Order.ONE_STREAM;
    }

    /** Whether other joins could give a fixed order, by streaming one file past small tables. */
    boolean mayHoldInAnotherPlan(RelNode node) {
        List<RelNode> large = sources(node).stream().filter(source -> !isSmall(source)).toList();
        return holdsInEachTask(node)
                || large.isEmpty()
                || large.size() == 1 && isOneStream(large.get(0));
    }

    private Order order(RelNode node) {
        Order order = orders.get(node);
        if (order == null) {
            order = derive(node);
            orders.put(node, order);
        }
        return order;
    }

    private Order derive(RelNode node) {
        if (isSource(node)) {
            return fileSize(node).isPresent() ? Order.ONE_STREAM : Order.VARIES;
        }
        if (node instanceof Exchange) {
            if (!isOneStream(node.getInput(0))) {
                return Order.VARIES;
            }
            return RowOrder.gathers(node) || isSmall(node)
                    ? Order.ONE_STREAM
                    : Order.FIXED_IN_EACH_TASK;
        }
        if (node instanceof Union && !isSmall(node)) {
            return Order.VARIES;
        }
        Optional<Integer> streamed =
                node instanceof Join join ? RowOrder.streamedInput(join) : Optional.empty();
        if (streamed.isPresent() && !isShuffled(node.getInput(1 - streamed.get()))) {
            return order(node.getInput(streamed.get()));
        }
        return node.getInputs().stream()
                .map(this::order)
                .min(Comparator.naturalOrder())
                .orElseThrow();
    }

    /** A broadcast side that is only read seldom shows its order, however many files it has. */
    private static boolean isShuffled(RelNode side) {
        return FlinkNodes.graph(List.of(side)).nodes().stream()
                .anyMatch(
                        node ->
                                node instanceof Exchange
                                        && !RowOrder.gathers(node)
                                        && !RowOrder.broadcasts(node));
    }

    /** Whether all tables below the node are single files that one task would be given together. */
    private boolean isSmall(RelNode node) {
        List<Optional<Long>> sizes = sources(node).stream().map(this::fileSize).toList();
        return sizes.stream().allMatch(Optional::isPresent)
                && sizes.stream().mapToLong(Optional::orElseThrow).sum() <= bytesPerTask;
    }

    /**
     * Empty for a table of several files or lakehouse splits, and for a connector whose splits are
     * hidden.
     */
    private Optional<Long> fileSize(RelNode source) {
        return source instanceof Values
                ? Optional.of(0L)
                : fileSizes.computeIfAbsent(source, this::findFileSize);
    }

    private Optional<Long> findFileSize(RelNode scan) {
        OptionalDouble expected = standIns.fileBytes(scan);
        if (expected.isPresent()) {
            // One task would have written so few rows.
            return Optional.of((long) expected.getAsDouble())
                    .filter(bytes -> bytes <= bytesPerTask);
        }
        return FileTables.list(scan)
                .filter(files -> files.size() <= 1)
                .map(files -> files.stream().mapToLong(DataFile::length).sum())
                .or(() -> LakehouseScans.bytesOfSoleSplit(scan));
    }

    private static List<RelNode> sources(RelNode node) {
        return FlinkNodes.graph(List.of(node)).nodes().stream()
                .filter(DeterministicOrder::isSource)
                .toList();
    }

    /** A scan whose partitions are pruned at run time has an input. */
    private static boolean isSource(RelNode node) {
        return node instanceof TableScan || node.getInputs().isEmpty();
    }
}
