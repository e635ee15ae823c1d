package io.flinkgpu.runtime.engine.cudf;

import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.batch.Column;
import io.flinkgpu.runtime.batch.buffer.BufferRecycler;
import io.flinkgpu.runtime.batch.buffer.HostMemoryAccount;
import io.flinkgpu.runtime.engine.DeviceSettings;
import io.flinkgpu.runtime.engine.Engine;
import io.flinkgpu.runtime.engine.EngineKind;
import io.flinkgpu.runtime.engine.FrameBoundary;
import io.flinkgpu.runtime.engine.JoinTable;
import io.flinkgpu.runtime.engine.KernelResult;
import io.flinkgpu.runtime.engine.Reduction;
import io.flinkgpu.runtime.engine.RowPairs;
import io.flinkgpu.runtime.engine.SortKey;
import io.flinkgpu.runtime.engine.UnnestSpec;
import io.flinkgpu.runtime.engine.cudf.aggregate.GroupedReductions;
import io.flinkgpu.runtime.engine.cudf.aggregate.HistogramPercentiles;
import io.flinkgpu.runtime.engine.cudf.aggregate.RangeReductions;
import io.flinkgpu.runtime.engine.cudf.column.ColumnCopies;
import io.flinkgpu.runtime.engine.cudf.column.Sorting;
import io.flinkgpu.runtime.engine.cudf.device.Device;
import io.flinkgpu.runtime.engine.cudf.device.NativeMemory;
import io.flinkgpu.runtime.engine.cudf.device.UnusableGpuException;
import io.flinkgpu.runtime.engine.cudf.kernel.Kernels;
import io.flinkgpu.runtime.expression.Expression;
import io.flinkgpu.runtime.service.Services;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.util.ExceptionUtils;

/**
 * The engine on an NVIDIA GPU. Each thread works on a CUDA stream of its own.
 *
 * <p>This class names no cuDF type, so it loads without cuDF's jar.
 */
@Internal
public final class CudfEngine implements Engine {
    /** The driver's control device on Linux, and on WSL. */
    private static final List<Path> DRIVER_FILES =
            List.of(Path.of("/dev/nvidiactl"), Path.of("/dev/dxg"));

    private final BufferAllocator hostAllocator;
    private final long capacityBytes;

    private CudfEngine(long capacityBytes, HostMemoryAccount account) {
        this.capacityBytes = capacityBytes;
        this.hostAllocator = BufferRecycler.sharedAllocator(Long.MAX_VALUE, account);
    }

    /**
     * Takes the GPU. It is taken once in a JVM: later calls give the same engine, whatever their
     * settings.
     *
     * @param account counts the host memory that the engine takes outside its pinned pool
     * @throws UnusableGpuException if the GPU is missing, too old or held by another process
     */
    public static Engine start(DeviceSettings settings, HostMemoryAccount account) {
        return Services.ofProcess()
                .get(
                        CudfEngine.class,
                        () -> {
                            Optional<String> reason = unavailableReason();
                            if (reason.isPresent()) {
                                throw new UnusableGpuException(reason.get());
                            }
                            return new CudfEngine(Device.open(settings, account), account);
                        });
    }

    /**
     * Why this process cannot use a GPU. Without an NVIDIA driver it answers without loading cuDF.
     */
    public static Optional<String> unavailableReason() {
        if (DRIVER_FILES.stream().noneMatch(Files::exists)) {
            return Optional.of("this machine has no NVIDIA driver");
        }
        if (CudfEngine.class.getResource("/ai/rapids/cudf/Cuda.class") == null) {
            return Optional.of(
                    "cuDF's jar is not on the classpath (copy it into Flink's lib folder)");
        }
        try {
            return Device.unavailableReason();
        } catch (LinkageError | RuntimeException e) {
            return Optional.of(
                    "cuDF cannot use the NVIDIA driver ("
                            + e
                            + "); the classifier of cuDF's jar, cuda12 or cuda13, must be a CUDA version that the driver supports");
        }
    }

    @Override
    public EngineKind kind() {
        return EngineKind.CUDF;
    }

    @Override
    public BufferAllocator hostAllocator() {
        return hostAllocator;
    }

    @Override
    public Batch upload(Batch hostBatch) {
        return DeviceTransfers.upload(hostBatch);
    }

    @Override
    public Batch download(Batch batch) {
        return DeviceTransfers.download(batch, hostAllocator);
    }

    @Override
    public Column constant(Expression.Literal value, int rowCount) {
        return ColumnCopies.constant(value, rowCount);
    }

    @Override
    public Batch gather(Batch batch, Column rows) {
        return ColumnCopies.gather(batch, rows);
    }

    @Override
    public Batch filter(Batch batch, Column mask) {
        return ColumnCopies.filter(batch, mask);
    }

    @Override
    public Batch slice(Batch batch, int from, int to) {
        return ColumnCopies.slice(batch, from, to);
    }

    @Override
    public Column narrow(Column column) {
        return ColumnCopies.narrow(column);
    }

    @Override
    public Column widen(Column column, LogicalType type) {
        return ColumnCopies.convert(column, type);
    }

    @Override
    public Batch concatenate(List<Batch> batches) {
        return ColumnCopies.concatenate(batches);
    }

    @Override
    public List<Batch> partition(Batch batch, int[] keys, int count) {
        return HashPartitioner.partition(batch, keys, count);
    }

    @Override
    public Column sortOrder(Batch batch, List<SortKey> keys) {
        return Sorting.order(batch, keys);
    }

    @Override
    public Batch groupAndReduce(Batch batch, int[] keys, List<Reduction> reductions) {
        return GroupedReductions.groupAndReduce(batch, keys, reductions);
    }

    @Override
    public Batch percentiles(Column histograms, List<Double> fractions) {
        return HistogramPercentiles.of(histograms, fractions);
    }

    @Override
    public Column sequence(long first, int rowCount) {
        return BoundarySearch.sequence(first, rowCount);
    }

    @Override
    public Column findBoundaries(Batch source, Batch rows, FrameBoundary boundary) {
        return BoundarySearch.find(source, rows, boundary);
    }

    @Override
    public Column reduceRanges(Batch batch, Column starts, Column ends, Reduction reduction) {
        return RangeReductions.reduce(batch, starts, ends, reduction);
    }

    @Override
    public JoinTable buildJoinTable(Batch keys, boolean nullsEqual) {
        return CudfJoinTable.build(keys, nullsEqual);
    }

    @Override
    public RowPairs crossJoin(int probeRows, int buildRows) {
        return NestedLoopPairs.crossJoin(probeRows, buildRows);
    }

    @Override
    public RowPairs candidatePairs(Column starts, Column ends, int skipped, int count) {
        return NestedLoopPairs.candidatePairs(starts, ends, skipped, count);
    }

    @Override
    public Column setInMask(Column mask, Column rows, boolean value) {
        return ColumnCopies.setInMask(mask, rows, value);
    }

    @Override
    public Optional<Column> evaluate(Expression expression, Batch batch) {
        KernelResult result = evaluateAll(List.of(expression), batch).get(0);
        if (result instanceof KernelResult.Values values) {
            return Optional.of(values.column());
        }
        result.close();
        return Optional.empty();
    }

    @Override
    public List<KernelResult> evaluateAll(List<Expression> expressions, Batch batch) {
        return Kernels.evaluateAll(expressions, batch);
    }

    @Override
    public Optional<Batch> unnest(
            Column collections, UnnestSpec unnesting, boolean numbered, int mostRows) {
        return Unnester.unnest(collections, unnesting, numbered, mostRows);
    }

    @Override
    public void synchronize() {
        Device.synchronize();
    }

    @Override
    public Trace trace(String name) {
        return Device.trace(name);
    }

    @Override
    public long allocatedBytes() {
        return Device.allocatedBytes();
    }

    @Override
    public long capacityBytes() {
        return capacityBytes;
    }

    @Override
    public boolean isOutOfMemory(Throwable failure) {
        return ExceptionUtils.findThrowable(failure, Device::isOutOfMemory).isPresent();
    }

    @Override
    public boolean isFatal(Throwable failure) {
        return ExceptionUtils.findThrowable(failure, Device::isFatal).isPresent();
    }

    @Override
    public void markLost() {
        NativeMemory.stopWaiting();
    }
}
