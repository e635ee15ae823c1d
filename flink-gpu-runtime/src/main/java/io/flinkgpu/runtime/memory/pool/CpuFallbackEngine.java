package io.flinkgpu.runtime.memory.pool;

import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.batch.Column;
import io.flinkgpu.runtime.batch.Scope;
import io.flinkgpu.runtime.engine.Engine;
import io.flinkgpu.runtime.engine.EngineKind;
import io.flinkgpu.runtime.engine.FrameBoundary;
import io.flinkgpu.runtime.engine.JoinTable;
import io.flinkgpu.runtime.engine.Reduction;
import io.flinkgpu.runtime.engine.RowPairs;
import io.flinkgpu.runtime.engine.SortKey;
import io.flinkgpu.runtime.engine.UnnestSpec;
import io.flinkgpu.runtime.expression.Expression;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.LongConsumer;
import java.util.function.Supplier;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.flink.table.types.logical.LogicalType;

/**
 * Wraps the GPU engine, and repeats a call on the CPU if the device has no room for its
 * temporaries. Arguments and results stay in device memory, so the caller sees no difference.
 *
 * @param hostRows is told how many rows each such call read
 */
record CpuFallbackEngine(Engine device, Engine host, LongConsumer hostRows) implements Engine {
    @Override
    public Batch gather(Batch batch, Column rows) {
        try (Batch numbers = Batch.of(rows.retain())) {
            return one(
                    List.of(batch, numbers),
                    (engine, inputs) -> engine.gather(inputs.get(0), inputs.get(1).column(0)));
        }
    }

    @Override
    public Batch filter(Batch batch, Column mask) {
        try (Batch kept = Batch.of(mask.retain())) {
            return one(
                    List.of(batch, kept),
                    (engine, inputs) -> engine.filter(inputs.get(0), inputs.get(1).column(0)));
        }
    }

    @Override
    public List<Batch> partition(Batch batch, int[] keys, int count) {
        return many(
                List.of(batch), (engine, inputs) -> engine.partition(inputs.get(0), keys, count));
    }

    @Override
    public Column sortOrder(Batch batch, List<SortKey> keys) {
        return column(List.of(batch), (engine, inputs) -> engine.sortOrder(inputs.get(0), keys));
    }

    @Override
    public Batch groupAndReduce(Batch batch, int[] keys, List<Reduction> reductions) {
        return one(
                List.of(batch),
                (engine, inputs) -> engine.groupAndReduce(inputs.get(0), keys, reductions));
    }

    /** Declines a call that finds no room, so that Flink's code evaluates and counts it. */
    @Override
    public Optional<Column> evaluate(Expression expression, Batch batch) {
        return expression instanceof Expression.Call
                ? unlessOutOfMemory(() -> device.evaluate(expression, batch))
                : device.evaluate(expression, batch);
    }

    @Override
    public Optional<Batch> unnest(
            Column collections, UnnestSpec unnesting, boolean numbered, int mostRows) {
        try (Batch input = Batch.of(collections.retain())) {
            return many(
                            List.of(input),
                            (engine, inputs) ->
                                    engine
                                            .unnest(
                                                    inputs.get(0).column(0),
                                                    unnesting,
                                                    numbered,
                                                    mostRows)
                                            .stream()
                                            .toList())
                    .stream()
                    .findFirst();
        }
    }

    private <T> Optional<T> unlessOutOfMemory(Supplier<Optional<T>> call) {
        try {
            return call.get();
        } catch (RuntimeException | Error e) {
            if (device.isOutOfMemory(e)) {
                return Optional.empty();
            }
            throw e;
        }
    }

    private Column column(List<Batch> inputs, BiFunction<Engine, List<Batch>, Column> call) {
        try (Batch result = one(inputs, call.andThen(Batch::of))) {
            return result.column(0).retain();
        }
    }

    private Batch one(List<Batch> inputs, BiFunction<Engine, List<Batch>, Batch> call) {
        return many(inputs, (engine, batches) -> List.of(call.apply(engine, batches))).get(0);
    }

    private List<Batch> many(
            List<Batch> inputs, BiFunction<Engine, List<Batch>, List<Batch>> call) {
        try {
            return call.apply(device, inputs);
        } catch (RuntimeException | Error e) {
            if (!device.isOutOfMemory(e)) {
                throw e;
            }
        }
        try (Scope onHost = new Scope();
                Scope onDevice = new Scope()) {
            List<Batch> results =
                    call.apply(
                            host,
                            inputs.stream()
                                    .map(input -> onHost.own(device.download(input)))
                                    .toList());
            results.forEach(onHost::own);
            List<Batch> uploaded =
                    results.stream().map(result -> onDevice.own(device.upload(result))).toList();
            hostRows.accept(inputs.get(0).rowCount());
            onDevice.transfer();
            return uploaded;
        }
    }

    @Override
    public EngineKind kind() {
        return device.kind();
    }

    @Override
    public BufferAllocator hostAllocator() {
        return device.hostAllocator();
    }

    @Override
    public Batch upload(Batch hostBatch) {
        return device.upload(hostBatch);
    }

    @Override
    public Batch download(Batch batch) {
        return device.download(batch);
    }

    @Override
    public Column constant(Expression.Literal value, int rowCount) {
        return device.constant(value, rowCount);
    }

    @Override
    public Batch slice(Batch batch, int from, int to) {
        return device.slice(batch, from, to);
    }

    @Override
    public Column narrow(Column column) {
        return device.narrow(column);
    }

    @Override
    public Column widen(Column column, LogicalType type) {
        return device.widen(column, type);
    }

    @Override
    public Batch concatenate(List<Batch> batches) {
        return device.concatenate(batches);
    }

    @Override
    public Batch percentiles(Column histograms, List<Double> fractions) {
        try (Batch maps = Batch.of(histograms.retain())) {
            return one(
                    List.of(maps),
                    (engine, inputs) -> engine.percentiles(inputs.get(0).column(0), fractions));
        }
    }

    @Override
    public Column sequence(long first, int rowCount) {
        return device.sequence(first, rowCount);
    }

    @Override
    public Column findBoundaries(Batch source, Batch rows, FrameBoundary boundary) {
        return column(
                List.of(source, rows),
                (engine, inputs) -> engine.findBoundaries(inputs.get(0), inputs.get(1), boundary));
    }

    @Override
    public Column reduceRanges(Batch batch, Column starts, Column ends, Reduction reduction) {
        try (Batch ranges = new Batch(List.of(starts.retain(), ends.retain()), starts.rowCount())) {
            return column(
                    List.of(batch, ranges),
                    (engine, inputs) ->
                            engine.reduceRanges(
                                    inputs.get(0),
                                    inputs.get(1).column(0),
                                    inputs.get(1).column(1),
                                    reduction));
        }
    }

    @Override
    public JoinTable buildJoinTable(Batch keys, boolean nullsEqual) {
        return device.buildJoinTable(keys, nullsEqual);
    }

    @Override
    public RowPairs crossJoin(int probeRows, int buildRows) {
        return device.crossJoin(probeRows, buildRows);
    }

    @Override
    public RowPairs candidatePairs(Column starts, Column ends, int skipped, int count) {
        return device.candidatePairs(starts, ends, skipped, count);
    }

    @Override
    public Column setInMask(Column mask, Column rows, boolean value) {
        return device.setInMask(mask, rows, value);
    }

    @Override
    public void synchronize() {
        device.synchronize();
    }

    @Override
    public long allocatedBytes() {
        return device.allocatedBytes();
    }

    @Override
    public long capacityBytes() {
        return device.capacityBytes();
    }

    @Override
    public boolean isOutOfMemory(Throwable failure) {
        return device.isOutOfMemory(failure);
    }

    @Override
    public boolean isFatal(Throwable failure) {
        return device.isFatal(failure);
    }
}
