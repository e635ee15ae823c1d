package io.flinkgpu.formats.text.load;

import io.flinkgpu.formats.fallback.FlinkFormatScan;
import io.flinkgpu.formats.loader.Extent;
import io.flinkgpu.formats.loader.FileRange;
import io.flinkgpu.formats.loader.HostBuffer;
import io.flinkgpu.formats.loader.LoadResources;
import io.flinkgpu.formats.loader.RangeFetch;
import io.flinkgpu.formats.text.syntax.TextBytes;
import io.flinkgpu.formats.text.syntax.TextSearch;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntConsumer;
import org.apache.flink.annotation.Internal;

/**
 * The host buffer of one load of text. It holds ranges of files, or of their decompressed text, one
 * after another.
 */
@Internal
public final class TextBuffer {
    private final LoadResources resources;
    private final List<LoadedRange> ranges = new ArrayList<>();
    private final HostBuffer buffer;
    private final TextBytes text;

    public TextBuffer(FlinkFormatScan stock, List<TextRange> pieces, LoadResources resources) {
        this.resources = resources;
        int size = 0;
        for (TextRange range : joinNeighbours(pieces)) {
            ranges.add(new LoadedRange(range, size, stock.constants(range.file())));
            size += range.loadedBytes() + 1;
        }
        this.buffer = resources.allocate(size + TextSearch.PADDING);
        this.text = new TextBytes(buffer.window(0, size + TextSearch.PADDING));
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
    public void fill(IntConsumer filled) {
        RangeFetch fetch =
                new RangeFetch(
                        buffer,
                        ranges.stream()
                                .filter(loaded -> loaded.range().source() instanceof PlainFileText)
                                .map(TextBuffer::inFile)
                                .toList());
        for (int i = 0; i < ranges.size(); i++) {
            int index = i;
            LoadedRange loaded = ranges.get(i);
            TextRange range = loaded.range();
            if (range.source() instanceof DecompressedText expanded) {
                resources.prepare(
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
        resources.start(fetch);
    }

    private static FileRange inFile(LoadedRange loaded) {
        TextRange range = loaded.range();
        return new FileRange(range.file(), range.from(), range.loadedBytes(), loaded.offset());
    }

    public List<LoadedRange> ranges() {
        return ranges;
    }

    /** All the buffer, which ends with {@link TextSearch#PADDING}. */
    public TextBytes text() {
        return text;
    }

    public Extent extent(int from, int to) {
        return new Extent(buffer, from, to - from);
    }
}
