package io.flinkgpu.formats.text;

import io.flinkgpu.formats.files.DataFile;
import io.flinkgpu.formats.scan.ByteDecoder;
import io.flinkgpu.formats.scan.DeclinedException;
import io.flinkgpu.formats.scan.HostDecodedFiles;
import io.flinkgpu.formats.scan.ScanWork;
import io.flinkgpu.formats.scan.StockScan;
import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.batch.Scope;
import io.flinkgpu.runtime.memory.BatchTooLargeException;
import io.flinkgpu.runtime.step.StepContext;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Ranges of text, in their order. While one load is checked and decoded the next is read. The
 * decoder takes runs of plain blocks, whatever their files, and Flink's reader the other blocks.
 * After odd lines in a CSV file, it takes the rest of the file.
 */
final class TextRows implements ScanWork {
    private static final long MIN_LOAD_BYTES = 4 << 10;

    /** Each load costs the GPU some milliseconds, however small it is. */
    private static final long MAX_LOAD_BYTES = 128 << 20;

    /** cuDF's CSV reader needs several times its input in device memory. */
    private static final int LOADS_IN_BATCH = 4;

    private final StockScan stock;
    private final boolean linesStandAlone;
    private final LineCheck check;
    private final StepContext context;
    private final ByteDecoder decoder;
    private final PlainBlocks plain;
    private final HostDecodedFiles hostDecoded;
    private final long loadBytes;
    private final Deque<TextRange> unloaded = new ArrayDeque<>();

    /** What remains of the current load. */
    private final Deque<ScanWork> pending = new ArrayDeque<>();

    /** The CSV files whose rest Flink's reader has taken. */
    private final Set<DataFile> abandoned = new HashSet<>();

    private @Nullable TextLoad current;
    private @Nullable TextLoad ahead;

    /** Where the last line of the last checked block starts in its file. */
    private long lastLine;

    /**
     * @param lineBefore where the line before the block starts in the file, if there is one
     */
    private record Placed(TextLoad.Block block, long lineBefore) {}

    TextRows(
            TextScan scan,
            StepContext context,
            TextDecoder decoder,
            HostDecodedFiles hostDecoded,
            List<TextRange> ranges) {
        this.stock = scan.stock();
        this.linesStandAlone = scan.format() instanceof TextFormat.Json;
        this.check = scan.newCheck();
        this.context = context;
        this.decoder = decoder;
        this.hostDecoded = hostDecoded;
        this.loadBytes =
                Math.max(
                        MIN_LOAD_BYTES,
                        Math.min(
                                MAX_LOAD_BYTES,
                                context.memory().targetBatchBytes() / LOADS_IN_BATCH));
        this.plain = new PlainBlocks(scan, context, decoder, 2 * loadBytes);
        for (TextRange range : ranges) {
            for (long from = range.from(); from < range.to(); from += loadBytes) {
                unloaded.add(
                        new TextRange(range.file(), from, Math.min(range.to(), from + loadBytes)));
            }
        }
    }

    @Override
    public @Nullable Batch next() {
        while (!pending.isEmpty() || advance()) {
            ScanWork work = pending.peekFirst();
            Batch batch = work == null ? null : work.next();
            if (batch != null) {
                return batch;
            }
            if (work != null) {
                pending.remove(work);
                work.close();
            }
        }
        return null;
    }

    /** Goes on to the next load, if there is one. */
    private boolean advance() {
        context.memory().releasePermit();
        if (current != null) {
            current.close();
        }
        current = ahead;
        ahead = null;
        if (current == null) {
            current = tryLoad(true);
        }
        if (current == null) {
            return false;
        }
        ahead = tryLoad(false);
        plan(current.check(check));
        return true;
    }

    private @Nullable TextLoad tryLoad(boolean forced) {
        unloaded.removeIf(range -> abandoned.contains(range.file()));
        List<TextRange> ranges = new ArrayList<>();
        long bytes = 0;
        for (TextRange range : unloaded) {
            bytes += range.length();
            if (bytes > loadBytes) {
                break;
            }
            ranges.add(range);
        }
        TextLoad load =
                ranges.isEmpty()
                        ? null
                        : TextLoad.tryStart(context.memory(), decoder, ranges, loadBytes, forced);
        if (load != null) {
            ranges.forEach(range -> unloaded.removeFirst());
        }
        return load;
    }

    private void plan(List<TextLoad.Block> blocks) {
        List<Placed> run = new ArrayList<>();
        for (TextLoad.Block block : blocks) {
            if (abandoned.contains(block.lines().file())) {
                continue;
            }
            Placed placed = new Placed(block, lastLine);
            lastLine = block.position() + block.verdict().lastLine() - block.from();
            boolean isPlain = block.verdict().kind() == LineCheck.Kind.PLAIN;
            // The line feed between two files may lie within a run.
            if (!run.isEmpty() && (!isPlain || !follows(block, run.get(run.size() - 1).block()))) {
                pending.add(new Run(run));
                run = new ArrayList<>();
            }
            if (isPlain) {
                run.add(placed);
            } else {
                pending.add(fallBack(placed, block.verdict().reason()));
            }
        }
        if (!run.isEmpty()) {
            pending.add(new Run(run));
        }
    }

    private static boolean follows(TextLoad.Block block, TextLoad.Block before) {
        return block.from() == before.to()
                || (block.from() == before.to() + 1
                        && block.position() == 0
                        && before.lines().to() + 1 == before.lines().file().length());
    }

    private ScanWork fallBack(Placed placed, String reason) {
        TextLoad.Block block = placed.block();
        DataFile file = block.lines().file();
        hostDecoded.add(file, reason);
        if (linesStandAlone) {
            return stock.read(context, file, block.lines().from(), block.lines().length());
        }
        long rows = block.verdict().rows();
        if (block.verdict().kind() == LineCheck.Kind.ODD_LINES) {
            abandoned.add(file);
            rows = Long.MAX_VALUE;
        }
        // Flink guesses the encoding from the first bytes that it sees, so it starts at a line that
        // was checked.
        boolean fileStart = block.position() == 0;
        return fileStart
                ? stock.readFrom(context, file, 0, 0, rows)
                : stock.readFrom(context, file, placed.lineBefore(), 1, rows);
    }

    @Override
    public void close() {
        try (Scope scope = new Scope()) {
            Stream.of(current, ahead).filter(Objects::nonNull).forEach(scope::own);
            pending.forEach(scope::own);
            pending.clear();
            current = null;
            ahead = null;
        }
    }

    /**
     * Adjacent plain blocks of the current load. If they cannot be one batch, it puts other work in
     * its place.
     */
    private final class Run implements ScanWork {
        private final List<Placed> blocks;
        private boolean done;

        Run(List<Placed> blocks) {
            this.blocks = blocks;
        }

        @Override
        public @Nullable Batch next() {
            List<TextLoad.Block> lines = blocks.stream().map(Placed::block).toList();
            if (done || TextLoad.Block.rows(lines) == 0) {
                return null;
            }
            done = true;
            try {
                return plain.decode(Objects.requireNonNull(current), lines);
            } catch (BatchTooLargeException | DeclinedException e) {
                if (blocks.size() == 1) {
                    pending.addFirst(
                            fallBack(
                                    blocks.get(0),
                                    e instanceof DeclinedException
                                            ? String.valueOf(e.getMessage())
                                            : "its text does not fit in device memory (see taskmanager.gpu.memory.size)"));
                } else {
                    pending.addFirst(new Run(blocks.subList(blocks.size() / 2, blocks.size())));
                    pending.addFirst(new Run(blocks.subList(0, blocks.size() / 2)));
                }
                return null;
            }
        }

        @Override
        public void close() {}
    }
}
