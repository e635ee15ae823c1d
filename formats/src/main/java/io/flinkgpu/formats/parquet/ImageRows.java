package io.flinkgpu.formats.parquet;

import io.flinkgpu.formats.scan.ConstantColumns;
import io.flinkgpu.formats.scan.DeclinedException;
import io.flinkgpu.formats.scan.ScanWork;
import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.batch.Scope;
import io.flinkgpu.runtime.memory.BatchTooLargeException;
import io.flinkgpu.runtime.memory.Reservation;
import io.flinkgpu.runtime.memory.TaskMemory;
import io.flinkgpu.runtime.step.ScanPhase;
import io.flinkgpu.runtime.step.StepContext;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.apache.flink.core.fs.Path;
import org.jspecify.annotations.Nullable;

/**
 * Row groups that are read into an image and decoded together, as one batch if all goes well. When
 * host memory is short it loads fewer at a time. When decoding fails it halves them. A single one
 * that is too large is decoded a column at a time, and left to Flink's reader if that fails too.
 */
final class ImageRows implements ScanWork {
    /** A row group of more batches than this would crowd out the other tasks. */
    private static final int MAX_BATCHES_AT_ONCE = 4;

    private final StepContext context;
    private final TaskMemory memory;
    private final ImageDecoder decoder;
    private final ImageSchema schema;
    private final BiFunction<RowGroup, String, ScanWork> fallBack;

    /** The row groups of the load that remain to be decoded; empty if there is no load. */
    private final Deque<Span> undecoded = new ArrayDeque<>();

    private List<RowGroup> unloaded;
    private @Nullable ImageLoad load;
    private @Nullable ScanWork single;

    private record Span(int from, int to) {}

    /**
     * @param fallBack takes a row group that the decoder cannot, and the reason
     */
    ImageRows(
            StepContext context,
            ImageDecoder decoder,
            ImageSchema schema,
            List<RowGroup> groups,
            BiFunction<RowGroup, String, ScanWork> fallBack) {
        this.context = context;
        this.memory = context.memory();
        this.decoder = decoder;
        this.schema = schema;
        this.unloaded = groups;
        this.fallBack = fallBack;
    }

    @Override
    public boolean readAhead() {
        return load != null || (!unloaded.isEmpty() && tryLoad(unloaded.size(), false));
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
                batch = decode(load, undecoded.pop());
                if (undecoded.isEmpty()) {
                    load.close();
                    load = null;
                }
            } else if (unloaded.isEmpty()) {
                return null;
            } else {
                int count = unloaded.size();
                while (!tryLoad(count, count == 1)) {
                    count /= 2;
                }
            }
        }
        return batch;
    }

    /**
     * @param forced whether to go over the cap: a task that waited for host memory could deadlock
     */
    private boolean tryLoad(int count, boolean forced) {
        ImageLayout layout = new ImageLayout(schema, unloaded.subList(0, count));
        Optional<Reservation> reservation = memory.tryReserveHost(layout.bodyBytes());
        if (reservation.isEmpty() && !forced) {
            return false;
        }
        load = new ImageLoad(layout, decoder, reservation.orElse(() -> {}));
        undecoded.push(new Span(0, count));
        unloaded = unloaded.subList(count, unloaded.size());
        return true;
    }

    private @Nullable Batch decode(ImageLoad image, Span span) {
        List<RowGroup> groups = image.layout().groups().subList(span.from(), span.to());
        byte[] footer = image.layout().footer(span.from(), span.to());
        ConstantColumns constants = new ConstantColumns();
        groups.forEach(group -> constants.add(group.file().constants(), (int) group.rows()));
        int rows = Math.toIntExact(groups.stream().mapToLong(RowGroup::rows).sum());
        long start = System.nanoTime();
        ImageDecoder.Body body = image.await(memory);
        context.count(ScanPhase.READ_WAIT, System.nanoTime() - start);
        RowGroup first = groups.get(0);
        List<Path> files = groups.stream().map(group -> group.file().source().path()).toList();
        Function<List<ImageColumn>, Batch> decodeColumns =
                columns -> memory.decoding(files, () -> body.decode(footer, columns, rows));
        Function<ImageColumn, Batch> decodeColumn = column -> decodeColumns.apply(List.of(column));
        try {
            image.checkPages(span.from(), span.to());
            if (groups.size() == 1
                    && (double) rows * first.rowBytes()
                            > MAX_BATCHES_AT_ONCE * memory.targetBatchBytes()) {
                single = byColumn(first, decodeColumn);
                return null;
            }
            return memory.retry(
                    () -> {
                        try (Batch stored = decodeColumns.apply(schema.columns())) {
                            return constants.around(stored, memory.engine());
                        }
                    });
        } catch (BatchTooLargeException | DeclinedException e) {
            if (groups.size() > 1) {
                int middle = span.from() + groups.size() / 2;
                undecoded.push(new Span(middle, span.to()));
                undecoded.push(new Span(span.from(), middle));
            } else if (e instanceof BatchTooLargeException) {
                single = byColumn(first, decodeColumn);
            } else {
                single = fallBack.apply(first, String.valueOf(e.getMessage()));
            }
            return null;
        }
    }

    private ScanWork byColumn(RowGroup group, Function<ImageColumn, Batch> decodeColumn) {
        try {
            return ColumnwiseRows.decode(context, group, schema.columns(), decodeColumn);
        } catch (BatchTooLargeException e) {
            return fallBack.apply(
                    group,
                    "one column of a row group does not fit in device memory (see taskmanager.gpu.memory.size)");
        } catch (DeclinedException e) {
            return fallBack.apply(group, String.valueOf(e.getMessage()));
        }
    }

    @Override
    public void close() {
        try (Scope scope = new Scope()) {
            if (load != null) {
                scope.own(load);
            }
            if (single != null) {
                scope.own(single);
            }
            load = null;
            single = null;
        }
    }
}
