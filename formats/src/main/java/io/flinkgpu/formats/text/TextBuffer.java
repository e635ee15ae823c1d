package io.flinkgpu.formats.text;

import io.flinkgpu.formats.loader.Extent;
import io.flinkgpu.formats.loader.Fetch;
import io.flinkgpu.formats.loader.FileRange;
import io.flinkgpu.formats.loader.HostBuffer;
import io.flinkgpu.formats.loader.Loading;
import io.flinkgpu.formats.scan.StockScan;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntConsumer;

/** The text of one load: ranges of files, or of what they expand to, one after another. */
final class TextBuffer {
    private final Loading loading;
    private final List<LoadedRange> ranges = new ArrayList<>();
    private final HostBuffer buffer;
    private final Text text;

    TextBuffer(StockScan stock, List<TextRange> pieces, Loading loading) {
        this.loading = loading;
        int size = 0;
        for (TextRange range : joinNeighbours(pieces)) {
            ranges.add(new LoadedRange(range, size, stock.constants(range.file())));
            size += range.loadedBytes() + 1;
        }
        this.buffer = loading.allocate(size + Bytes.PADDING);
        this.text = new Text(buffer.window(0, size + Bytes.PADDING));
        for (LoadedRange range : ranges) {
            text.put(range.limit(), (byte) '\n');
        }
    }

    private static List<TextRange> joinNeighbours(List<TextRange> pieces) {
        List<TextRange> joined = new ArrayList<>();
        for (TextRange piece : pieces) {
            int last = joined.size() - 1;
            if (last >= 0 && joined.get(last).isFollowedBy(piece)) {
                joined.set(last, joined.get(last).extendedBy(piece));
            } else {
                joined.add(piece);
            }
        }
        return joined;
    }

    /**
     * Starts to fill the buffer.
     *
     * @param filled gets the index of each range once its bytes are there, on a shared thread
     */
    void fill(IntConsumer filled) {
        Fetch fetch =
                new Fetch(
                        buffer,
                        ranges.stream()
                                .filter(loaded -> loaded.range().source() instanceof StoredText)
                                .map(TextBuffer::inFile)
                                .toList());
        for (int i = 0; i < ranges.size(); i++) {
            int index = i;
            LoadedRange loaded = ranges.get(i);
            TextRange range = loaded.range();
            if (range.source() instanceof ExpandedText expanded) {
                loading.prepare(
                        () -> {
                            extent(loaded.offset(), loaded.limit())
                                    .window()
                                    .put(
                                            expanded.window(
                                                    range.from(), loaded.position(loaded.limit())));
                            filled.accept(index);
                        });
            } else {
                fetch.whenRead(loaded.offset(), range.loadedBytes(), () -> filled.accept(index));
            }
        }
        loading.start(fetch);
    }

    private static FileRange inFile(LoadedRange loaded) {
        TextRange range = loaded.range();
        return new FileRange(range.file(), range.from(), range.loadedBytes(), loaded.offset());
    }

    List<LoadedRange> ranges() {
        return ranges;
    }

    /** All the buffer, which ends with {@link Bytes#PADDING}. */
    Text text() {
        return text;
    }

    Extent extent(int from, int to) {
        return new Extent(buffer, from, to - from);
    }
}
