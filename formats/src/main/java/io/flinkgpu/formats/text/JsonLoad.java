package io.flinkgpu.formats.text;

import io.flinkgpu.formats.loader.Load;
import io.flinkgpu.formats.loader.Loading;
import io.flinkgpu.formats.scan.DeclinedException;
import io.flinkgpu.formats.scan.ScanWork;
import io.flinkgpu.formats.scan.StockScan;
import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.batch.Scope;
import io.flinkgpu.runtime.step.ScanPhase;
import io.flinkgpu.runtime.step.StepContext;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.apache.flink.table.types.logical.LogicalType;
import org.jspecify.annotations.Nullable;

/**
 * Ranges of JSON lines, in blocks that are each all plain or left to Flink's reader. The decoder
 * gets only the values that the check has found anyway: names are most of the text, and cuDF's JSON
 * reader would parse them all again.
 */
final class JsonLoad implements Load<TextBlock> {
    /** The values of a run of blocks may take so many loads of host memory as columns. */
    private static final int MAX_LOADS_OF_CELLS = 2;

    private final Task task;
    private final TextBuffer buffer;

    /** For each range, its blocks. */
    private final TextBlock[][] blocks;

    /** The values of the blocks that are being decoded; borrowed. */
    private @Nullable Batch hostCells;

    /** What the loads of a task share. */
    record Task(StepContext context, StockScan stock, JsonCheck check, TextDecoder decoder) {}

    /** Starts to read and check the pieces. */
    JsonLoad(Task task, List<TextRange> pieces, Loading loading) {
        this.task = task;
        this.buffer = new TextBuffer(task.stock(), pieces, loading);
        this.blocks = new TextBlock[buffer.ranges().size()][];
        buffer.fill(range -> startChecks(range, loading));
    }

    /** A check overwrites its lines, so all blocks are cut before the first is checked. */
    private void startChecks(int index, Loading loading) {
        LoadedRange range = buffer.ranges().get(index);
        List<Integer> cuts = cut(range);
        TextBlock[] checked = new TextBlock[cuts.size() - 1];
        blocks[index] = checked;
        for (int i = 0; i < checked.length; i++) {
            int block = i;
            loading.prepare(
                    () -> checked[block] = check(range, cuts.get(block), cuts.get(block + 1)));
        }
    }

    /** Where each block starts, and then where the last one ends. */
    private List<Integer> cut(LoadedRange range) {
        Text text = buffer.text();
        int at =
                range.startsFile()
                        ? range.offset()
                        : Bytes.nextLine(text, range.offset(), range.last());
        List<Integer> cuts = new ArrayList<>(List.of(at));
        while (at >= 0 && at <= range.last()) {
            int inLastLine = Math.min(at + range.range().sizes().block(), range.last());
            int end = Bytes.nextLine(text, inLastLine, range.rowLimit());
            if (end < 0) {
                int longLine = Bytes.lineStart(text, at, inLastLine);
                end = longLine > at ? longLine : TextBlock.ROW_END;
            }
            cuts.add(end);
            at = end;
        }
        return cuts;
    }

    private TextBlock check(LoadedRange range, int from, int to) {
        if (to == TextBlock.ROW_END) {
            return TextBlock.odd(
                    range,
                    from,
                    to,
                    "a line is longer than " + range.range().sizes().block() + " bytes");
        }
        JsonCheck.Verdict verdict = task.check().check(buffer.text(), from, to);
        return new TextBlock(
                range,
                from,
                to,
                verdict.rows(),
                verdict.fallbackReason(),
                verdict.columnSizes(),
                List.of());
    }

    @Override
    public List<TextBlock> blocks() {
        return TextBlock.joinOdd(Arrays.stream(blocks).flatMap(Arrays::stream).toList());
    }

    @Override
    public void prepare(List<TextBlock> run, Scope scope) {
        if (task.stock().stored().isEmpty()) {
            return;
        }
        CellColumns columns = new CellColumns(buffer.text(), task.check().columns(), run);
        long bytes = columns.byteSize();
        if (bytes > (long) MAX_LOADS_OF_CELLS * run.get(0).range().range().sizes().load()) {
            throw new DeclinedException("its lines have few of very many columns", null);
        }
        StepContext context = task.context();
        long start = System.nanoTime();
        context.memory().releasePermit();
        context.memory().tryReserveHost(bytes).ifPresent(scope::own);
        Batch parsed = scope.own(columns.build(context.engine().hostAllocator()));
        hostCells = scope.own(parsed.select(task.stock().storedAmongParsed()));
        context.count(ScanPhase.PREPARE, System.nanoTime() - start);
    }

    @Override
    public Batch decode(List<TextBlock> run) {
        List<LogicalType> types = task.stock().storedTypes();
        if (types.isEmpty()) {
            return new Batch(List.of(), TextBlock.rows(run));
        }
        StepContext context = task.context();
        long start = System.nanoTime();
        try (Batch cells = context.engine().upload(Objects.requireNonNull(hostCells))) {
            context.count(ScanPhase.COPY, System.nanoTime() - start);
            return task.decoder().convert(cells, types);
        }
    }

    /** The check has overwritten the lines in the buffer. */
    @Override
    public ScanWork readWithFlink(TextBlock block) {
        long start = block.range().position(block.from());
        return task.stock()
                .read(task.context(), task.stock().parse(block.file(), start, () -> open(block)));
    }

    private static InputStream open(TextBlock block) throws IOException {
        LoadedRange range = block.range();
        TextSource source = range.range().source();
        long start = range.position(block.from());
        return block.to() == TextBlock.ROW_END
                ? new RowStream(
                        source.open(start, Long.MAX_VALUE), next -> next == '\n', length -> {})
                : source.open(start, range.position(block.to()));
    }
}
