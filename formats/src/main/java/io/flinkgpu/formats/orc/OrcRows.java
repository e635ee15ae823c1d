package io.flinkgpu.formats.orc;

import io.flinkgpu.formats.scan.ByteDecoder;
import io.flinkgpu.formats.scan.ByteLoad;
import io.flinkgpu.formats.scan.ConstantColumns;
import io.flinkgpu.formats.scan.DeclinedException;
import io.flinkgpu.formats.scan.ScanWork;
import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.batch.Scope;
import io.flinkgpu.runtime.memory.BatchTooLargeException;
import io.flinkgpu.runtime.memory.TaskMemory;
import java.util.List;
import java.util.Objects;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.apache.flink.core.fs.Path;
import org.apache.flink.table.types.logical.LogicalType;
import org.jspecify.annotations.Nullable;

/**
 * Stripes that are decoded together, as one batch if all goes well. Otherwise it takes fewer at a
 * time, and leaves a single one to Flink's reader.
 */
final class OrcRows implements ScanWork {
    private final TaskMemory memory;
    private final ByteDecoder decoder;
    private final List<LogicalType> types;
    private final BiFunction<OrcStripe, String, ScanWork> fallBack;
    private List<OrcStripe> remaining;

    /** How many of the remaining stripes the next image, or the load, has. */
    private int count;

    /** What all the stripes will take in a batch, and those that came last. */
    private long batchBytes;

    private long lastBytes;
    private boolean begun;
    private long imageBytes;
    private @Nullable ByteLoad load;
    private @Nullable ScanWork single;

    /**
     * @param fallBack takes a stripe that the decoder cannot, and the reason
     */
    OrcRows(
            TaskMemory memory,
            ByteDecoder decoder,
            List<LogicalType> types,
            List<OrcStripe> stripes,
            BiFunction<OrcStripe, String, ScanWork> fallBack) {
        this.memory = memory;
        this.decoder = decoder;
        this.types = types;
        this.fallBack = fallBack;
        setStripes(stripes);
    }

    /** How many of the first stripes fit in a batch that has so many bytes already. */
    static int countFitting(
            List<OrcStripe> stripes, List<LogicalType> types, long filled, TaskMemory memory) {
        long room = maxBytes(memory) - filled;
        for (int i = 0; i < stripes.size(); i++) {
            room -= stripes.get(i).batchBytes(types);
            if (room < 0) {
                return i;
            }
        }
        return stripes.size();
    }

    /** What the stripes of a batch may take. A row takes a byte at least. */
    private static long maxBytes(TaskMemory memory) {
        return Math.min(memory.targetBatchBytes(), Integer.MAX_VALUE);
    }

    @Override
    public boolean hasRoom() {
        return !begun && batchBytes + lastBytes <= maxBytes(memory);
    }

    @Override
    public boolean absorb(ScanWork later) {
        if (!(later instanceof OrcRows rows
                && !begun
                && rows.remaining.get(0).shape().equals(remaining.get(0).shape()))) {
            return false;
        }
        long before = batchBytes;
        int taken = countFitting(rows.remaining, types, before, memory);
        setStripes(
                Stream.concat(remaining.stream(), rows.remaining.stream().limit(taken)).toList());
        lastBytes = batchBytes - before;
        rows.setStripes(rows.remaining.subList(taken, rows.count));
        return rows.count == 0;
    }

    private void setStripes(List<OrcStripe> stripes) {
        remaining = stripes;
        count = stripes.size();
        batchBytes = stripes.stream().mapToLong(stripe -> stripe.batchBytes(types)).sum();
        lastBytes = batchBytes;
    }

    @Override
    public boolean readAhead() {
        return load != null || (!remaining.isEmpty() && tryLoad(false));
    }

    @Override
    public @Nullable Batch next() {
        Batch batch = null;
        while (batch == null) {
            if (single != null) {
                batch = single.next();
                if (batch == null) {
                    single.close();
                    single = null;
                }
            } else if (load != null) {
                try (ByteLoad loaded = load) {
                    load = null;
                    batch = decode(loaded.await());
                }
            } else if (remaining.isEmpty()) {
                return null;
            } else if (!tryLoad(count == 1)) {
                count /= 2;
            }
        }
        return batch;
    }

    private boolean tryLoad(boolean forced) {
        begun = true;
        OrcImage image = new OrcImage(remaining.subList(0, count));
        imageBytes = image.size();
        load = ByteLoad.tryAllocate(memory, decoder, imageBytes, forced);
        if (load != null) {
            image.fill(load);
        }
        return load != null;
    }

    private @Nullable Batch decode(ByteDecoder.Body image) {
        List<OrcStripe> stripes = remaining.subList(0, count);
        ConstantColumns constants = new ConstantColumns();
        stripes.forEach(stripe -> constants.add(stripe.constants(), (int) stripe.rows()));
        int rows = Math.toIntExact(stripes.stream().mapToLong(OrcStripe::rows).sum());
        List<Path> files = stripes.stream().map(stripe -> stripe.file().source().path()).toList();
        Batch batch = null;
        try {
            batch =
                    memory.retry(
                            () -> {
                                try (Batch stored =
                                        memory.decoding(
                                                files,
                                                () -> image.decode(0, imageBytes, types, rows))) {
                                    return constants.around(stored, memory.engine());
                                }
                            });
        } catch (BatchTooLargeException | DeclinedException e) {
            if (count > 1) {
                count /= 2;
                return null;
            }
            single =
                    fallBack.apply(
                            stripes.get(0),
                            e instanceof DeclinedException
                                    ? String.valueOf(e.getMessage())
                                    : "a stripe does not fit in device memory (see taskmanager.gpu.memory.size)");
        }
        remaining = remaining.subList(count, remaining.size());
        count = Math.min(count, remaining.size());
        return batch;
    }

    @Override
    public void close() {
        try (Scope scope = new Scope()) {
            Stream.of(load, single).filter(Objects::nonNull).forEach(scope::own);
            load = null;
            single = null;
        }
    }
}
