package io.flinkgpu.formats.text.csv;

import io.flinkgpu.formats.fallback.FlinkFormatScan;
import io.flinkgpu.formats.fallback.FlinkRowReader;
import io.flinkgpu.formats.files.DataFile;
import io.flinkgpu.formats.loader.BatchLoad;
import io.flinkgpu.formats.loader.Extent;
import io.flinkgpu.formats.loader.LoadResources;
import io.flinkgpu.formats.scan.BatchReader;
import io.flinkgpu.formats.text.csv.OddRowPatches.Patch;
import io.flinkgpu.formats.text.load.BufferStream;
import io.flinkgpu.formats.text.load.FirstRowStream;
import io.flinkgpu.formats.text.load.LoadedRange;
import io.flinkgpu.formats.text.load.TextBlock;
import io.flinkgpu.formats.text.load.TextBuffer;
import io.flinkgpu.formats.text.load.TextDecoder;
import io.flinkgpu.formats.text.load.TextLoads;
import io.flinkgpu.formats.text.load.TextRange;
import io.flinkgpu.formats.text.load.TextSizes;
import io.flinkgpu.formats.text.syntax.TextFormat;
import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.step.ScanPhase;
import io.flinkgpu.runtime.step.StepContext;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.LogicalType;

/**
 * Fetches and checks ranges of CSV, and has the GPU decode their plain rows. Flink's reader takes
 * the odd rows: as {@link OddRowPatches} where they are few, and otherwise with their whole blocks.
 */
@Internal
public final class CsvLoad implements BatchLoad<TextBlock<Patch>> {
    private final Task task;
    private final TextBuffer buffer;
    private final List<CsvBlockSplitter> cutters;
    private final OddRowPatches patches;

    /**
     * What the loads of a task share. They give their blocks in turn, each after the rows of the
     * one before have been read.
     *
     * @param hostDecoded is told the files that have patches, and why
     * @param nextRows for each file that a later load goes on with, the position of its next row.
     *     There is none if Flink's reader has taken the rest of the file.
     */
    private record Task(
            StepContext context,
            FlinkFormatScan stock,
            TextFormat.Csv format,
            CsvCheck check,
            TextDecoder decoder,
            BiConsumer<DataFile, String> hostDecoded,
            Map<DataFile, Long> nextRows) {}

    /**
     * Prepares one task for loading CSV.
     *
     * @param hostDecoded is told the files of which Flink's reader takes some rows, and why
     */
    public static TextLoads<Patch> forTask(
            StepContext context,
            FlinkFormatScan stock,
            TextFormat.Csv format,
            TextSizes sizes,
            TextDecoder decoder,
            BiConsumer<DataFile, String> hostDecoded) {
        CsvCheck check = new CsvCheck(format, stock.fileType(), stock.parsed(), sizes);
        Task task = new Task(context, stock, format, check, decoder, hostDecoded, new HashMap<>());
        return (pieces, resources) -> new CsvLoad(task, pieces, resources);
    }

    /** Starts to read and check the pieces. */
    private CsvLoad(Task task, List<TextRange> pieces, LoadResources resources) {
        this.task = task;
        this.buffer = new TextBuffer(task.stock(), pieces, resources);
        this.patches =
                resources.own(
                        new OddRowPatches(task.context().engine(), task.stock().storedTypes()));
        this.cutters =
                buffer.ranges().stream()
                        .map(range -> new CsvBlockSplitter(task.check(), buffer.text(), range))
                        .toList();
        buffer.fill(range -> cutters.get(range).startChecks(resources));
    }

    @Override
    public List<TextBlock<Patch>> blocks() {
        long start = System.nanoTime();
        task.context().memory().releasePermit();
        List<TextBlock<Patch>> blocks = new ArrayList<>();
        for (int i = 0; i < cutters.size(); i++) {
            addBlocks(buffer.ranges().get(i), cutters.get(i), blocks);
        }
        task.context().count(ScanPhase.PREPARE, System.nanoTime() - start);
        return TextBlock.joinOdd(blocks);
    }

    private void addBlocks(
            LoadedRange range, CsvBlockSplitter cutter, List<TextBlock<Patch>> blocks) {
        if (range.startsFile() && cutter.isWide()) {
            blocks.add(TextBlock.odd(range, range.offset(), TextBlock.FILE_END, "it is not UTF-8"));
            return;
        }
        DataFile file = range.range().file();
        Long next = task.nextRows().remove(file);
        if (range.startsFile()) {
            next = range.position(cutter.firstRow());
        }
        if (next == null) {
            return;
        }
        int at = range.at(Math.min(next, range.position(range.limit())));
        for (CheckedCsvRows rows : cutter.blocks(at)) {
            blocks.add(toBlock(range, rows));
            at = rows.to();
            next = range.position(at);
        }
        if (at <= range.last()) {
            blocks.add(
                    TextBlock.odd(
                            range,
                            at,
                            TextBlock.ROW_END,
                            "a row is very long, has an open quote or is not UTF-8 text"));
        } else if (!range.endsFile() || at < range.limit()) {
            task.nextRows().put(file, next);
        }
    }

    private TextBlock<Patch> toBlock(LoadedRange range, CheckedCsvRows rows) {
        if (rows.isLargelyOdd()) {
            return TextBlock.odd(range, rows.from(), rows.to(), rows.odd().get(0).reason());
        }
        List<Patch> made = new ArrayList<>();
        long count = rows.plainRows();
        for (CheckedCsvRows.Odd odd : rows.odd()) {
            Patch patch = patches.add(odd, parse(range, odd.from(), odd.to()));
            made.add(patch);
            count += patch.rows();
            if (patch.rows() > 0) {
                task.context().countHostEvaluated(patch.rows());
                task.hostDecoded().accept(range.range().file(), odd.reason());
            }
        }
        return new TextBlock<>(range, rows.from(), rows.to(), count, Optional.empty(), made);
    }

    @Override
    public Batch decode(List<TextBlock<Patch>> blocks) {
        List<LogicalType> types = task.stock().storedTypes();
        int rows = TextBlock.rows(blocks);
        if (types.isEmpty()) {
            return new Batch(List.of(), rows);
        }
        List<Extent> plain = new ArrayList<>();
        for (TextBlock<Patch> block : blocks) {
            int from = block.from();
            for (Patch patch : block.findings()) {
                buffer.extent(from, patch.text().from()).appendTo(plain);
                from = patch.text().to();
                rows -= patch.rows();
            }
            buffer.extent(from, block.to()).appendTo(plain);
        }
        try (Batch decoded = task.decoder().decode(plain, types, rows)) {
            return patches.apply(decoded, blocks);
        }
    }

    @Override
    public BatchReader readWithFlink(TextBlock<Patch> block) {
        return task.stock().read(task.context(), parse(block.range(), block.from(), block.to()));
    }

    /** Jackson guesses the encoding from the first bytes that it sees, unless they are a mark. */
    private FlinkRowReader parse(LoadedRange range, int from, int to) {
        long start = range.position(from);
        byte[] mark = start == 0 ? new byte[0] : CsvCheck.BYTE_ORDER_MARK;
        return task.stock()
                .parse(
                        range.range().file(),
                        start,
                        () ->
                                new SequenceInputStream(
                                        new ByteArrayInputStream(mark), open(range, from, to)));
    }

    private InputStream open(LoadedRange range, int from, int to) throws IOException {
        if (to > from) {
            return new BufferStream(buffer.extent(from, Math.min(to, range.limit())).window());
        }
        long start = range.position(from);
        InputStream rest = range.range().source().open(start, Long.MAX_VALUE);
        return to == TextBlock.FILE_END
                ? rest
                : new FirstRowStream(
                        rest,
                        new CsvLexer(task.format()),
                        length -> task.nextRows().put(range.range().file(), start + length));
    }
}
