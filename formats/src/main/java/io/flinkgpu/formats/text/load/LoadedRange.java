package io.flinkgpu.formats.text.load;

import io.flinkgpu.runtime.expression.Expression.Literal;
import java.util.Map;
import org.apache.flink.annotation.Internal;

/**
 * A {@link TextRange} and its place in a {@link TextBuffer}. A line feed follows its bytes there,
 * so the last line has one even if the file lacks it.
 *
 * @param offset where its bytes start in the buffer
 * @param constants the values of the columns that its file does not store
 */
@Internal
public record LoadedRange(TextRange range, int offset, Map<Integer, Literal> constants) {
    /** Where its bytes end in the buffer. */
    public int limit() {
        return offset + range.loadedBytes();
    }

    /** The last place in the buffer at which one of its rows may start. */
    public int last() {
        return Math.min(at(range.to()), limit() - 1);
    }

    /** No row that ends after this place is whole in the buffer. */
    public int rowLimit() {
        return endsFile() ? limit() + 1 : limit();
    }

    public boolean startsFile() {
        return range.from() == 0;
    }

    /** Whether its bytes reach the end of the file. */
    public boolean endsFile() {
        return range.source().isComplete() && position(limit()) == range.source().end();
    }

    /** The position in the file of a place in the buffer. */
    public long position(int at) {
        return range.from() + at - offset;
    }

    /** The reverse of {@link #position}. */
    public int at(long position) {
        return Math.toIntExact(position - range.from() + offset);
    }
}
