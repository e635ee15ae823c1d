package io.flinkgpu.formats.text.json;

import io.flinkgpu.formats.text.syntax.TextBytes;
import io.flinkgpu.formats.text.syntax.TextFormat;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.apache.flink.table.types.logical.LogicalTypeFamily;

/**
 * Checks that JSON lines are plain: each is one strict JSON object, in which every column has at
 * most one value, in a spelling that the GPU reads as Flink does. As it goes, it overwrites the
 * lines with the wanted values, as {@link PackedCells}.
 */
final class JsonCheck {
    /** The fields of a line after this many share one lead. */
    private static final int LEADS = 256;

    private final boolean needsEveryField;
    private final List<JsonColumn> columns;
    private final JsonColumn[] byNumber;
    private final int parts;

    JsonCheck(TextFormat.Json format, List<JsonColumn> columns) {
        this.needsEveryField = format.needsEveryField();
        this.columns = columns;
        this.byNumber = columns.toArray(JsonColumn[]::new);
        this.parts = (int) columns.stream().flatMap(JsonColumn::tree).count();
    }

    /**
     * @param columnSizes by the number of each column and part, the bytes of its values or the
     *     elements of its lists
     * @param fallbackReason why Flink's reader has to take the lines, if so
     */
    record Verdict(int rows, List<Integer> columnSizes, Optional<String> fallbackReason) {}

    List<JsonColumn> columns() {
        return columns;
    }

    /** Checks whole lines, the last of which ends with a line feed. Any thread may call it. */
    Verdict check(TextBytes text, int from, int to) {
        Pass pass = new Pass(text, from);
        for (int at = from; at < to; ) {
            at = pass.line(at);
            if (at < 0) {
                return new Verdict(0, List.of(), Optional.of(pass.reason));
            }
        }
        return new Verdict(pass.rows, Arrays.stream(pass.sizes).boxed().toList(), Optional.empty());
    }

    /** A position of -1 means that the lines are refused. */
    private final class Pass {
        private final TextBytes text;
        private final int[] sizes = new int[parts];
        private final PackedCells packed;
        private final NestedJsonWalker nested;

        /** For each column, the number of the last row that had it, from 1. */
        private final int[] seenIn = new int[byNumber.length];

        /** For each place in a line, what stood there last. */
        private final JsonFieldPrefix[] leads = new JsonFieldPrefix[LEADS];

        private String reason = "a line is not one plain JSON object";
        private int rows;
        private int fields;

        /** How many fields of the line, columns or not, have been read. */
        private int place;

        Pass(TextBytes text, int from) {
            this.text = text;
            this.packed = new PackedCells(text, from, sizes);
            this.nested = new NestedJsonWalker(text, needsEveryField, new Measuring(text, sizes));
            Arrays.setAll(leads, place -> new JsonFieldPrefix());
        }

        /** Gives the start of the next line. */
        int line(int from) {
            // Flink skips an empty line, and fails on one of spaces.
            if (text.get(from) == '\n' || text.get(from) == '\r') {
                return lineBreak(from);
            }
            rows++;
            fields = 0;
            int end = object(from);
            if (end < 0) {
                return -1;
            }
            if (needsEveryField && fields < byNumber.length) {
                reason = "a line lacks a field";
                return -1;
            }
            int next = lineBreak(JsonSyntax.spaces(text, end));
            if (next >= 0) {
                packed.endRow();
            }
            return next;
        }

        private int lineBreak(int from) {
            int at = text.get(from) == '\r' ? from + 1 : from;
            return text.get(at) == '\n' ? at + 1 : -1;
        }

        private int object(int from) {
            int at = from;
            for (place = 0; at >= 0; place++) {
                at = usualFields(at);
                if (at < 0) {
                    break;
                }
                int end = closingBrace(at, place == 0);
                if (end >= 0) {
                    return end;
                }
                at = anyField(at);
            }
            return -1;
        }

        /**
         * Steps over the fields that are named as in the line before. A scan spends most of its
         * time here, and the JIT would not inline one method for both kinds of simple value.
         */
        private int usualFields(int from) {
            int at = from;
            int next = place;
            for (; next < leads.length && leads[next].isAt(text, at); next++) {
                JsonFieldPrefix lead = leads[next];
                int start = at + lead.length();
                int end =
                        text.get(start) == '"'
                                ? JsonSyntax.simpleString(text, start)
                                : JsonSyntax.simpleNumber(text, start);
                boolean simple = end >= 0;
                end = simple ? end : JsonSyntax.value(text, start);
                if (end < 0) {
                    break;
                }
                if (lead.column() >= 0 && !take(lead.column(), start, end, simple)) {
                    return -1;
                }
                at = end;
            }
            place = next;
            return at;
        }

        private int anyField(int at) {
            JsonFieldPrefix lead = leads[Math.min(place, LEADS - 1)];
            boolean known = lead.isAt(text, at) && text.get(at + lead.length()) > ' ';
            if (!known && !learn(lead, at, place == 0 ? '{' : ',')) {
                return -1;
            }
            int start = at + lead.length();
            int end = JsonSyntax.value(text, start);
            return end < 0 || lead.column() < 0 || take(lead.column(), start, end, false)
                    ? end
                    : -1;
        }

        /** The position after the object, if it ends here. */
        private int closingBrace(int from, boolean lineStart) {
            int at = JsonSyntax.spaces(text, from);
            if (lineStart) {
                if (text.get(at) != '{') {
                    return -1;
                }
                at = JsonSyntax.spaces(text, at + 1);
            }
            return text.get(at) == '}' ? at + 1 : -1;
        }

        private boolean learn(JsonFieldPrefix lead, int from, char opening) {
            int at = JsonSyntax.spaces(text, from);
            if (text.get(at) != opening) {
                return false;
            }
            int name = JsonSyntax.spaces(text, at + 1);
            int nameEnd = JsonSyntax.name(text, name);
            int value = nameEnd < 0 ? -1 : JsonSyntax.colon(text, nameEnd);
            if (value >= 0) {
                lead.set(text, from, value, JsonColumn.find(columns, text, name + 1, nameEnd - 1));
            }
            return value >= 0;
        }

        /**
         * Flink takes a string for any type. Of other values, it turns only some into their own
         * text.
         *
         * @param simple whether the value is known to have no escape
         */
        private boolean take(int column, int start, int end, boolean simple) {
            byte first = text.get(start);
            if (seenIn[column] == rows) {
                return refuseValue(column);
            }
            seenIn[column] = rows;
            fields++;
            if (first == 'n') {
                return true;
            }
            if (first == '{' || first == '[') {
                return takeNested(column, start, end);
            }
            int quote = first == '"' ? 1 : 0;
            if (!byNumber[column].check().accepts(text, start + quote, end - quote)) {
                return refuseValue(column);
            }
            if (!byNumber[column].used()) {
                return true;
            }
            if (simple) {
                packed.addWithoutEscapes(column, start + quote, end - quote);
            } else {
                packed.add(column, start + quote, end - quote);
            }
            return true;
        }

        private boolean takeNested(int column, int start, int end) {
            if (byNumber[column].used() && end - start > PackedCells.MAX_CELL_BYTES) {
                reason = "an array or object has 16 MB or more";
                return false;
            }
            if (nested.value(byNumber[column], 0, start) < 0) {
                return refuseValue(column);
            }
            if (byNumber[column].used()) {
                packed.addNested(column, start, end);
            }
            return true;
        }

        private boolean refuseValue(int column) {
            reason = byNumber[column].check().complaint();
            return false;
        }
    }

    /** Checks the leaves of nested values, and adds up the sizes of the parts that are used. */
    private static final class Measuring implements NestedJsonWalker.Target {
        private final TextBytes text;
        private final int[] sizes;

        Measuring(TextBytes text, int[] sizes) {
            this.text = text;
            this.sizes = sizes;
        }

        @Override
        public boolean wants(JsonColumn column) {
            return true;
        }

        @Override
        public int nextElement(JsonColumn list) {
            return sizes[list.number()];
        }

        @Override
        public void putNested(JsonColumn column, int row, int elements) {
            count(column, elements);
        }

        @Override
        public boolean put(JsonColumn leaf, int row, int from, int to) {
            count(leaf, to - from);
            return leaf.check().accepts(text, from, to);
        }

        @Override
        public boolean put(JsonColumn leaf, int row, byte[] value) {
            count(leaf, value.length);
            return leaf.type().is(LogicalTypeFamily.CHARACTER_STRING);
        }

        private void count(JsonColumn column, int size) {
            sizes[column.number()] += column.used() ? size : 0;
        }
    }
}
