package io.flinkgpu.formats.text.json;

import io.flinkgpu.formats.fallback.FlinkFormatScan;
import io.flinkgpu.formats.loader.BatchLoad;
import io.flinkgpu.formats.loader.LoadResources;
import io.flinkgpu.formats.scan.BatchReader;
import io.flinkgpu.formats.scan.DeclinedException;
import io.flinkgpu.formats.scan.ScanColumn;
import io.flinkgpu.formats.text.load.FirstRowStream;
import io.flinkgpu.formats.text.load.LoadedRange;
import io.flinkgpu.formats.text.load.TextBlock;
import io.flinkgpu.formats.text.load.TextBuffer;
import io.flinkgpu.formats.text.load.TextDecoder;
import io.flinkgpu.formats.text.load.TextLoads;
import io.flinkgpu.formats.text.load.TextRange;
import io.flinkgpu.formats.text.load.TextSource;
import io.flinkgpu.formats.text.syntax.TextBytes;
import io.flinkgpu.formats.text.syntax.TextFormat;
import io.flinkgpu.formats.text.syntax.TextSearch;
import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.batch.Scope;
import io.flinkgpu.runtime.step.ScanPhase;
import io.flinkgpu.runtime.step.StepContext;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.LogicalType;
import org.jspecify.annotations.Nullable;

/**
 * Fetches and checks ranges of JSON lines, and has the GPU convert their values. A block with an
 * odd line goes to Flink's reader as a whole. The GPU gets only the values that the check has
 * found: names are most of the text, and cuDF's JSON reader would parse them all again.
 */
@Internal
public final class JsonLoad implements BatchLoad<TextBlock<Integer>> {
    /** The values of a run of blocks may take so many loads of host memory as columns. */
    private static final int MAX_LOADS_OF_CELLS = 2;

    private final Task task;
    private final TextBuffer buffer;

    /** For each range, its blocks. */
    private final AtomicReferenceArray<List<TextBlock<Integer>>> blocks;

    /** The values of the blocks that are being decoded; borrowed. */
    private @Nullable Batch hostCells;

    /** What the loads of a task share. */
    private record Task(
            StepContext context, FlinkFormatScan stock, JsonCheck check, TextDecoder decoder) {}

    /** Prepares one task for loading JSON lines. */
    public static TextLoads<Integer> forTask(
            StepContext context,
            FlinkFormatScan stock,
            TextFormat.Json format,
            TextDecoder decoder) {
        Map<String, LogicalType> used =
                stock.stored().stream()
                        .collect(Collectors.toMap(ScanColumn::name, ScanColumn::usedType));
        JsonCheck check =
                new JsonCheck(
                        format, JsonColumn.of(stock.parsedFields(), used, format.timeSeparator()));
        Task task = new Task(context, stock, check, decoder);
        return (pieces, resources) -> new JsonLoad(task, pieces, resources);
    }

    /** Whether a column of this type can be loaded from JSON lines. */
    public static boolean supports(LogicalType type) {
        return JsonColumn.supports(type);
    }

    /** Starts to read and check the pieces. */
    private JsonLoad(Task task, List<TextRange> pieces, LoadResources resources) {
        this.task = task;
        this.buffer = new TextBuffer(task.stock(), pieces, resources);
        this.blocks = new AtomicReferenceArray<>(buffer.ranges().size());
        buffer.fill(range -> startChecks(range, resources));
    }

    /** A check overwrites its lines, so all blocks are cut before the first is checked. */
    private void startChecks(int index, LoadResources resources) {
        LoadedRange range = buffer.ranges().get(index);
        List<Integer> cuts = cut(range);
        int count = cuts.size() - 1;
        List<TextBlock<Integer>> checked = new ArrayList<>(Collections.nCopies(count, null));
        blocks.set(index, checked);
        for (int i = 0; i < count; i++) {
            int block = i;
            resources.prepare(
                    () -> checked.set(block, check(range, cuts.get(block), cuts.get(block + 1))));
        }
    }

    /** Where each block starts, and then where the last one ends. */
    private List<Integer> cut(LoadedRange range) {
        TextBytes text = buffer.text();
        int at =
                range.startsFile()
                        ? range.offset()
                        : TextSearch.nextLine(text, range.offset(), range.last());
        List<Integer> cuts = new ArrayList<>(List.of(at));
        while (at >= 0 && at <= range.last()) {
            int inLastLine = Math.min(at + range.range().sizes().block(), range.last());
            int end = TextSearch.nextLine(text, inLastLine, range.rowLimit());
            if (end < 0) {
                int longLine = TextSearch.lineStart(text, at, inLastLine);
                end = longLine > at ? longLine : TextBlock.ROW_END;
            }
            cuts.add(end);
            at = end;
        }
        return cuts;
    }

    private TextBlock<Integer> check(LoadedRange range, int from, int to) {
        if (to == TextBlock.ROW_END) {
            return TextBlock.odd(
                    range,
                    from,
                    to,
                    "a line is longer than " + range.range().sizes().block() + " bytes");
        }
        JsonCheck.Verdict verdict = task.check().check(buffer.text(), from, to);
        return new TextBlock<>(
                range, from, to, verdict.rows(), verdict.fallbackReason(), verdict.columnSizes());
    }

    @Override
    public List<TextBlock<Integer>> blocks() {
        return TextBlock.joinOdd(
                IntStream.range(0, blocks.length())
                        .mapToObj(blocks::get)
                        .flatMap(List::stream)
                        .toList());
    }

    @Override
    public void prepare(List<TextBlock<Integer>> run, Scope scope) {
        if (task.stock().stored().isEmpty()) {
            return;
        }
        StringColumnBuilder columns =
                new StringColumnBuilder(buffer.text(), task.check().columns(), run);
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
    public Batch decode(List<TextBlock<Integer>> run) {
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
    public BatchReader readWithFlink(TextBlock<Integer> block) {
        long start = block.range().position(block.from());
        return task.stock()
                .read(task.context(), task.stock().parse(block.file(), start, () -> open(block)));
    }

    private static InputStream open(TextBlock<Integer> block) throws IOException {
        LoadedRange range = block.range();
        TextSource source = range.range().source();
        long start = range.position(block.from());
        return block.to() == TextBlock.ROW_END
                ? new FirstRowStream(
                        source.open(start, Long.MAX_VALUE), next -> next == '\n', length -> {})
                : source.open(start, range.position(block.to()));
    }
}
