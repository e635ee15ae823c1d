package io.flinkgpu.formats.text.load;

import io.flinkgpu.formats.files.DataFile;
import io.flinkgpu.formats.loader.FetchablePiece;
import io.flinkgpu.formats.text.syntax.TextSearch;
import java.util.Optional;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.flink.annotation.Internal;

/**
 * A range of a text file, which is the unit in which text is fetched. It holds the rows that start
 * after {@code from} and at or before {@code to}, and the first row if {@code from} is 0. Flink
 * divides a file in the same way.
 */
@Internal
public record TextRange(
        TextSource source, long from, long to, TextSizes sizes, Optional<String> fallbackReason)
        implements FetchablePiece {
    TextRange(TextSource source, long from, long to, TextSizes sizes) {
        this(source, from, to, sizes, Optional.empty());
    }

    /** The same rows in ranges that the loader can take, of which an empty file has none. */
    public Stream<TextRange> pieces() {
        if (fallbackReason.isPresent()) {
            return Stream.of(this);
        }
        return LongStream.iterate(from, start -> start < to, start -> start + sizes.piece())
                .mapToObj(
                        start ->
                                new TextRange(
                                        source, start, Math.min(to, start + sizes.piece()), sizes));
    }

    boolean isFollowedBy(TextRange next) {
        return to == next.from && source.equals(next.source);
    }

    TextRange extendedBy(TextRange next) {
        return new TextRange(source, from, next.to, sizes);
    }

    /** The last row ends beyond the range, and as a rule within a block's length. */
    int loadedBytes() {
        return (int) (Math.min(source.end(), to + sizes.block()) - from);
    }

    @Override
    public DataFile file() {
        return source.file();
    }

    @Override
    public Object shape() {
        return sizes;
    }

    @Override
    public double batchShare(long targetBatchBytes) {
        return (double) (to - from) / sizes.load();
    }

    @Override
    public long hostBytes() {
        return loadedBytes() + 1L + TextSearch.PADDING;
    }
}
