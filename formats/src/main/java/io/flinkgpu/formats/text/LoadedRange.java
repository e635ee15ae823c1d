package io.flinkgpu.formats.text;

import io.flinkgpu.runtime.expression.Expression.Literal;
import java.util.Map;

/**
 * A range in the buffer of its load. A line feed follows its bytes there, which ends a last line
 * that the file does not.
 *
 * @param offset where its bytes start in the buffer
 * @param constants the values of the columns that its file does not store
 */
record LoadedRange(TextRange range, int offset, Map<Integer, Literal> constants) {
    /** Where its bytes end in the buffer. */
    int limit() {
        return offset + range.loadedBytes();
    }

    /** The last place in the buffer at which one of its rows may start. */
    int last() {
        return Math.min(at(range.to()), limit() - 1);
    }

    /** No row that ends after this place is whole in the buffer. */
    int rowLimit() {
        return endsFile() ? limit() + 1 : limit();
    }

    boolean startsFile() {
        return range.from() == 0;
    }

    /** Whether its bytes reach the end of the file. */
    boolean endsFile() {
        return range.source().isComplete() && position(limit()) == range.source().end();
    }

    /** The position in the file of a place in the buffer. */
    long position(int at) {
        return range.from() + at - offset;
    }

    /** The reverse of {@link #position}. */
    int at(long position) {
        return Math.toIntExact(position - range.from() + offset);
    }
}
