package io.flinkgpu.formats.text.json;

import io.flinkgpu.formats.text.syntax.TextBytes;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.core.memory.MemorySegment;
import org.apache.flink.table.data.binary.BinaryStringData;

/**
 * Walks arrays and objects, whose syntax has been checked, as Flink reads them into rows, arrays
 * and maps. It runs twice over a value: first to check and measure it, and then to fill the
 * columns. Each method gives the position after a value, or -1 if Flink's reader has to take it.
 */
final class NestedJsonWalker {
    private final TextBytes text;
    private final MemorySegment[] segments;
    private final boolean needsEveryField;
    private final Target target;

    /** Takes the values that are not NULL. Each column gets its rows in their order. */
    interface Target {
        /** Whether to go into this column at all. */
        boolean wants(JsonColumn column);

        /** The row, in a list's children, of its next element. */
        int nextElement(JsonColumn list);

        /** A row, array or map, after its parts. A row has no elements. */
        void putNested(JsonColumn column, int row, int elements);

        /** Takes a value with no quotes or escapes, or refuses it. */
        boolean put(JsonColumn leaf, int row, int from, int to);

        /** Takes a string whose escapes have been resolved, or refuses it. */
        boolean put(JsonColumn leaf, int row, byte[] value);
    }

    /**
     * A member of an object: where its name starts and ends, quotes included, and where its value
     * starts.
     */
    private record Member(int name, int nameEnd, int value) {}

    NestedJsonWalker(TextBytes text, boolean needsEveryField, Target target) {
        this.text = text;
        this.segments = new MemorySegment[] {text.asSegment()};
        this.needsEveryField = needsEveryField;
        this.target = target;
    }

    int value(JsonColumn column, int row, int from) {
        byte first = text.get(from);
        if (first == 'n' || !target.wants(column)) {
            return JsonSyntax.value(text, from);
        }
        return switch (column.type().getTypeRoot()) {
            case ROW -> first == '{' ? row(column, row, from) : -1;
            case ARRAY -> first == '[' ? array(column, row, from) : -1;
            case MAP, MULTISET -> first == '{' ? map(column, row, from) : -1;
            default ->
                    first == '{' || first == '['
                            ? -1
                            : leaf(column, row, from, JsonSyntax.value(text, from));
        };
    }

    private int leaf(JsonColumn column, int row, int from, int to) {
        int quote = text.get(from) == '"' ? 1 : 0;
        boolean taken =
                quote == 1 && JsonEscapes.any(text, from, to)
                        ? target.put(column, row, JsonEscapes.resolve(text, from + 1, to - 1))
                        : target.put(column, row, from + quote, to - quote);
        return taken ? to : -1;
    }

    private int array(JsonColumn column, int row, int from) {
        int first = target.nextElement(column);
        int count = 0;
        int at = JsonSyntax.spaces(text, from + 1);
        while (text.get(at) != ']') {
            int end = value(column.children().get(0), first + count++, at);
            if (end < 0) {
                return -1;
            }
            at = afterComma(end);
        }
        target.putNested(column, row, count);
        return at + 1;
    }

    /** Flink stops looking once it has counted enough fields, so a repeated one is refused. */
    private int row(JsonColumn column, int row, int from) {
        List<JsonColumn> fields = column.children();
        BitSet seen = new BitSet(fields.size());
        int at = JsonSyntax.spaces(text, from + 1);
        while (text.get(at) != '}') {
            Member member = member(at);
            int field = JsonColumn.find(fields, text, member.name + 1, member.nameEnd - 1);
            if (field < 0 ? JsonEscapes.any(text, member.name, member.nameEnd) : seen.get(field)) {
                return -1;
            }
            int end;
            if (field < 0) {
                end = JsonSyntax.value(text, member.value);
            } else {
                seen.set(field);
                end = value(fields.get(field), row, member.value);
            }
            if (end < 0) {
                return -1;
            }
            at = afterComma(end);
        }
        target.putNested(column, row, 0);
        return needsEveryField && seen.cardinality() < fields.size() ? -1 : at + 1;
    }

    /**
     * Flink collects the entries in a hash map of such keys, and queries see that map's order. It
     * parses the earlier value of a repeated key too, so that is refused.
     */
    private int map(JsonColumn column, int row, int from) {
        Map<BinaryStringData, Member> entries = new HashMap<>();
        int at = JsonSyntax.spaces(text, from + 1);
        while (text.get(at) != '}') {
            Member member = member(at);
            if (entries.put(key(member.name + 1, member.nameEnd - 1), member) != null) {
                return -1;
            }
            at = afterComma(JsonSyntax.value(text, member.value));
        }
        int entry = target.nextElement(column);
        for (Member member : entries.values()) {
            if (leaf(column.children().get(0), entry, member.name, member.nameEnd) < 0
                    || value(column.children().get(1), entry++, member.value) < 0) {
                return -1;
            }
        }
        target.putNested(column, row, entries.size());
        return at + 1;
    }

    private BinaryStringData key(int from, int to) {
        return JsonEscapes.any(text, from, to)
                ? BinaryStringData.fromBytes(JsonEscapes.resolve(text, from, to))
                : BinaryStringData.fromAddress(segments, from, to - from);
    }

    private Member member(int from) {
        int nameEnd = JsonSyntax.innerName(text, from);
        return new Member(from, nameEnd, JsonSyntax.colon(text, nameEnd));
    }

    /** The start of the next member, or else the closing bracket. */
    private int afterComma(int from) {
        int at = JsonSyntax.spaces(text, from);
        return text.get(at) == ',' ? JsonSyntax.spaces(text, at + 1) : at;
    }
}
