package io.flinkgpu.formats.text;

import io.flinkgpu.formats.files.DataFile;
import io.flinkgpu.formats.loader.Extent;
import io.flinkgpu.formats.loader.Load;
import io.flinkgpu.formats.loader.Loading;
import io.flinkgpu.formats.scan.ScanWork;
import io.flinkgpu.formats.scan.StockRows;
import io.flinkgpu.formats.scan.StockScan;
import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.step.ScanPhase;
import io.flinkgpu.runtime.step.StepContext;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import org.apache.flink.table.types.logical.LogicalType;

/**
 * Ranges of CSV. The decoder takes their plain rows. Flink's reader takes the odd ones: as {@link
 * Patches} where they are few, and otherwise with their blocks.
 */
final class CsvLoad implements Load<TextBlock> {
    private final Task task;
    private final TextBuffer buffer;
    private final List<CsvCutter> cutters;
    private final Patches patches;

    /**
     * What the loads of a task share. They give their blocks in turn, each after the rows of the
     * one before have been read.
     *
     * @param hostDecoded is told the files that have patches, and why
     * @param nextRows for each file that a later load goes on with, the position of its next row.
     *     There is none if Flink's reader has taken the rest of the file.
     */
    record Task(
            StepContext context,
            StockScan stock,
            TextFormat.Csv format,
            CsvCheck check,
            TextDecoder decoder,
            BiConsumer<DataFile, String> hostDecoded,
            Map<DataFile, Long> nextRows) {}

    /** Starts to read and check the pieces. */
    CsvLoad(Task task, List<TextRange> pieces, Loading loading) {
        this.task = task;
        this.buffer = new TextBuffer(task.stock(), pieces, loading);
        this.patches =
                loading.own(new Patches(task.context().engine(), task.stock().storedTypes()));
        this.cutters =
                buffer.ranges().stream()
                        .map(range -> new CsvCutter(task.check(), buffer.text(), range))
                        .toList();
        buffer.fill(range -> cutters.get(range).startChecks(loading));
    }

    @Override
    public List<TextBlock> blocks() {
        long start = System.nanoTime();
        task.context().memory().releasePermit();
        List<TextBlock> blocks = new ArrayList<>();
        for (int i = 0; i < cutters.size(); i++) {
            addBlocks(buffer.ranges().get(i), cutters.get(i), blocks);
        }
        task.context().count(ScanPhase.PREPARE, System.nanoTime() - start);
        return TextBlock.joinOdd(blocks);
    }

    private void addBlocks(LoadedRange range, CsvCutter cutter, List<TextBlock> blocks) {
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
        for (CsvRows rows : cutter.blocks(at)) {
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

    private TextBlock toBlock(LoadedRange range, CsvRows rows) {
        if (rows.isLargelyOdd()) {
            return TextBlock.odd(range, rows.from(), rows.to(), rows.odd().get(0).reason());
        }
        List<Patches.Patch> made = new ArrayList<>();
        long count = rows.plainRows();
        for (CsvRows.Odd odd : rows.odd()) {
            Patches.Patch patch = patches.add(odd, parse(range, odd.from(), odd.to()));
            made.add(patch);
            count += patch.rows();
            if (patch.rows() > 0) {
                task.context().countHostEvaluated(patch.rows());
                task.hostDecoded().accept(range.range().file(), odd.reason());
            }
        }
        return new TextBlock(
                range, rows.from(), rows.to(), count, Optional.empty(), List.of(), made);
    }

    @Override
    public Batch decode(List<TextBlock> blocks) {
        List<LogicalType> types = task.stock().storedTypes();
        int rows = TextBlock.rows(blocks);
        if (types.isEmpty()) {
            return new Batch(List.of(), rows);
        }
        List<Extent> plain = new ArrayList<>();
        for (TextBlock block : blocks) {
            int from = block.from();
            for (Patches.Patch patch : block.patches()) {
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
    public ScanWork readWithFlink(TextBlock block) {
        return task.stock().read(task.context(), parse(block.range(), block.from(), block.to()));
    }

    /** Jackson guesses the encoding from the first bytes that it sees, unless they are a mark. */
    private StockRows parse(LoadedRange range, int from, int to) {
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
                : new RowStream(
                        rest,
                        new CsvLexer(task.format()),
                        length -> task.nextRows().put(range.range().file(), start + length));
    }
}
