package io.flinkgpu.runtime.aggregate;

import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.batch.Column;
import io.flinkgpu.runtime.batch.row.BatchWriter;
import io.flinkgpu.runtime.engine.Engine;
import io.flinkgpu.runtime.expression.Expression;
import io.flinkgpu.runtime.memory.TaskMemory;
import io.flinkgpu.runtime.step.BatchQueue;
import io.flinkgpu.runtime.step.StepContext;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.apache.flink.table.data.GenericMapData;
import org.apache.flink.table.data.GenericRowData;

/**
 * Merges the partial results of a single group when they do not fit in memory together. For a
 * percentile it never builds the whole histogram, but a small one that gives the same answer. The
 * other results are merged a part at a time, in their order.
 */
final class OversizedGroup {
    /** Each merge takes this many times the result so far, which keeps the total work linear. */
    private static final int GROWTH = 3;

    private final UnaryOperator<Batch> merge;
    private final List<AggregateFinisher.Percentiles> percentiles;
    private final StepContext context;
    private final TaskMemory memory;

    OversizedGroup(
            UnaryOperator<Batch> merge, List<AggregateFinisher> summaries, StepContext context) {
        this.merge = merge;
        this.percentiles =
                summaries.stream()
                        .filter(AggregateFinisher.Percentiles.class::isInstance)
                        .map(AggregateFinisher.Percentiles.class::cast)
                        .toList();
        this.context = context;
        this.memory = context.memory();
    }

    /** Empties the queue, and gives one row. */
    Batch merge(BatchQueue partials) {
        if (percentiles.isEmpty()) {
            return fold(partials);
        }
        Map<Integer, Map<Double, Long>> histograms = new HashMap<>();
        for (AggregateFinisher.Percentiles wanted : percentiles) {
            histograms.put(
                    wanted.column(), new ExternalPercentiles(partials, wanted, context).select());
        }
        try (BatchQueue others = new BatchQueue()) {
            while (!partials.isEmpty()) {
                others.add(
                        memory.hold(
                                partials.consumeSome(
                                        memory, rows -> replace(rows, histograms, false))));
            }
            others.add(memory.hold(fold(others)));
            return others.consumeFirst(memory, row -> replace(row, histograms, true));
        }
    }

    /** Puts the given histograms, or NULLs, in the place of a batch's own. */
    private Batch replace(Batch rows, Map<Integer, Map<Double, Long>> histograms, boolean filled) {
        return Batch.build(
                rows.columnCount(),
                rows.rowCount(),
                i -> {
                    Map<Double, Long> histogram = histograms.get(i);
                    if (histogram == null) {
                        return rows.column(i).retain();
                    }
                    Expression.Literal none =
                            new Expression.Literal(null, AggregateFinisher.Percentiles.HISTOGRAM);
                    return filled
                            ? upload(histogram)
                            : memory.engine().constant(none, rows.rowCount());
                });
    }

    private Column upload(Map<Double, Long> histogram) {
        Engine engine = memory.engine();
        try (BatchWriter writer =
                new BatchWriter(
                        List.of(AggregateFinisher.Percentiles.HISTOGRAM),
                        engine.hostAllocator(),
                        1)) {
            writer.write(GenericRowData.of(new GenericMapData(histogram)));
            try (Batch onHost = writer.take();
                    Batch row = engine.upload(onHost)) {
                return row.column(0).retain();
            }
        }
    }

    private Batch fold(BatchQueue rows) {
        long before = Long.MAX_VALUE;
        while (rows.rowCount() < before) {
            before = rows.rowCount();
            long average = rows.byteSize() / rows.size();
            long bytes = GROWTH * Math.max(rows.first().byteSize(), average);
            rows.coalesceFirst(memory, Math.max(context.share().workBytes(), bytes));
            Batch merged = rows.consumeSome(memory, merge);
            if (rows.isEmpty()) {
                return merged;
            }
            rows.replaceFirst(0, memory.hold(merged));
        }
        // The first row has found no other that fits beside it.
        return memory.retryWithHost(() -> rows.consumeAll(memory, merge));
    }
}
