package io.flinkgpu.formats.text;

import io.flinkgpu.formats.files.ParallelReads;
import io.flinkgpu.formats.scan.ByteDecoder;
import io.flinkgpu.formats.scan.ByteLoad;
import io.flinkgpu.runtime.memory.TaskMemory;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Ranges of files that are read into one buffer, and then cut into blocks of whole lines and
 * checked.
 */
final class TextLoad implements AutoCloseable {
    /** What one thread checks at a time, and what one odd value sends to Flink's reader. */
    private static final int MAX_BLOCK_BYTES = 1 << 20;

    private static final int MIN_BLOCKS = 8;

    private final List<TextRange> ranges;
    private final int blockBytes;
    private final int size;
    private final ByteLoad load;

    /**
     * Lines in the buffer.
     *
     * @param lines the same lines as a range of their file
     * @param position where the first line starts in the file
     */
    record Block(TextRange lines, long position, int from, int to, LineCheck.Verdict verdict) {
        static int rows(List<Block> blocks) {
            return blocks.stream().mapToInt(block -> block.verdict().rows()).sum();
        }
    }

    private TextLoad(List<TextRange> ranges, int blockBytes, int size, ByteLoad load) {
        this.ranges = ranges;
        this.blockBytes = blockBytes;
        this.size = size;
        this.load = load;
    }

    /**
     * Starts to read, or gives null as {@link ByteLoad#tryAllocate} does.
     *
     * @param loadBytes the size that loads have as a rule
     */
    static @Nullable TextLoad tryStart(
            TaskMemory memory,
            ByteDecoder decoder,
            List<TextRange> ranges,
            long loadBytes,
            boolean forced) {
        int blockBytes = (int) Math.min(MAX_BLOCK_BYTES, loadBytes / MIN_BLOCKS);
        int size =
                Bytes.PADDING
                        + ranges.stream().mapToInt(range -> readBytes(range, blockBytes) + 1).sum();
        ByteLoad load = ByteLoad.tryAllocate(memory, decoder, size, forced);
        if (load == null) {
            return null;
        }
        int offset = 0;
        for (TextRange range : ranges) {
            int length = readBytes(range, blockBytes);
            load.read(range.file(), range.from(), length, offset);
            // This ends a last line that the file does not. Otherwise it is a blank line, which
            // cuDF skips.
            load.put(offset + length, new byte[] {'\n'});
            offset += length + 1;
        }
        return new TextLoad(ranges, blockBytes, size, load);
    }

    /**
     * A range's last line ends beyond it: within a block's length, or else Flink's reader takes the
     * range.
     */
    private static int readBytes(TextRange range, int blockBytes) {
        return (int) (Math.min(range.file().length(), range.to() + blockBytes) - range.from());
    }

    /** Waits for the reads. The body is borrowed. */
    ByteDecoder.Body await() {
        return load.await();
    }

    /** The same, with {@link Bytes#PADDING} after it. */
    Text text() {
        return new Text(await().window(0, size));
    }

    /**
     * Waits for the reads, and checks the blocks in parallel, once. They come in the order of the
     * ranges.
     */
    List<Block> check(LineCheck check) {
        Text text = text();
        List<Supplier<Block>> checks = new ArrayList<>();
        int offset = 0;
        for (TextRange range : ranges) {
            cut(range, text, offset, check, checks);
            offset += readBytes(range, blockBytes) + 1;
        }
        Block[] blocks = new Block[checks.size()];
        try (ParallelReads threads = new ParallelReads()) {
            for (int i = 0; i < blocks.length; i++) {
                int index = i;
                threads.submit(() -> blocks[index] = checks.get(index).get());
            }
            threads.await();
        }
        return List.of(blocks);
    }

    private void cut(
            TextRange range, Text text, int offset, LineCheck check, List<Supplier<Block>> checks) {
        int limit = offset + readBytes(range, blockBytes);
        int end = Bytes.nextLine(text, offset + (int) range.length(), limit);
        if (end < 0 && range.from() + limit - offset < range.file().length()) {
            checks.add(
                    () ->
                            new Block(
                                    range,
                                    range.from(),
                                    offset,
                                    offset,
                                    LineCheck.Verdict.oddLines(
                                            "a line is longer than " + blockBytes + " bytes")));
            return;
        }
        if (end < 0) {
            end = text.get(limit - 1) == '\n' ? limit : limit + 1;
        }
        int start = range.from() == 0 ? offset : Bytes.nextLine(text, offset, end);
        while (start < end) {
            int from = start;
            int to = Bytes.nextLine(text, Math.min(from + blockBytes, end - 1), end);
            long position = range.from() + from - offset;
            TextRange lines =
                    new TextRange(
                            range.file(), Math.max(0, position - 1), position + to - from - 1);
            checks.add(
                    () ->
                            new Block(
                                    lines,
                                    position,
                                    from,
                                    to,
                                    check.check(text, from, to, position == 0)));
            start = to;
        }
    }

    @Override
    public void close() {
        load.close();
    }
}
