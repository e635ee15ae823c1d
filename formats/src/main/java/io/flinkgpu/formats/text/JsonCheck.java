package io.flinkgpu.formats.text;

import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.apache.flink.table.types.logical.RowType;

/**
 * Accepts lines that are one strict JSON object each, in which every column has at most one plain
 * value. It overwrites the lines with those values, as {@link PackedCells}.
 */
final class JsonCheck {
    /** The fields of a line after this many share one lead. */
    private static final int LEADS = 256;

    private final boolean needsEveryField;
    private final byte[][] names;
    private final CellCheck[] cells;

    JsonCheck(TextFormat.Json format, RowType fileType, List<String> parsed) {
        this.needsEveryField = format.needsEveryField();
        this.names =
                parsed.stream()
                        .map(name -> name.getBytes(StandardCharsets.UTF_8))
                        .toArray(byte[][]::new);
        this.cells =
                parsed.stream()
                        .map(
                                name ->
                                        new CellCheck(
                                                name,
                                                fileType.getTypeAt(fileType.getFieldIndex(name)),
                                                format.timeSeparator()))
                        .toArray(CellCheck[]::new);
    }

    /**
     * @param columnBytes for each column, the length of its values among the {@link PackedCells}
     * @param fallbackReason why Flink's reader has to take the lines, if so
     */
    record Verdict(int rows, List<Integer> columnBytes, Optional<String> fallbackReason) {}

    /** Checks whole lines, the last of which ends with a line feed. Any thread may call it. */
    Verdict check(Text text, int from, int to) {
        Pass pass = new Pass(text, from);
        for (int at = from; at < to; ) {
            at = pass.line(at);
            if (at < 0) {
                return new Verdict(0, List.of(), Optional.of(pass.reason));
            }
        }
        return new Verdict(pass.rows, pass.packed.columnBytes(), Optional.empty());
    }

    /** A position of -1 means that the lines are refused. */
    private final class Pass {
        private final Text text;
        private final PackedCells packed;

        /** For each column, the number of the last row that had it, from 1. */
        private final int[] seenIn = new int[cells.length];

        /** For each place in a line, what stood there last. */
        private final JsonLead[] leads = new JsonLead[LEADS];

        private String reason = "a line is not one plain JSON object";
        private int rows;
        private int fields;

        /** How many fields of the line, columns or not, have been read. */
        private int place;

        Pass(Text text, int from) {
            this.text = text;
            this.packed = new PackedCells(text, from, cells.length);
            Arrays.setAll(leads, place -> new JsonLead());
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
            if (needsEveryField && fields < cells.length) {
                reason = "a line lacks a field";
                return -1;
            }
            int next = lineBreak(JsonValues.spaces(text, end));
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
                JsonLead lead = leads[next];
                int start = at + lead.length();
                int end =
                        text.get(start) == '"'
                                ? JsonValues.simpleString(text, start)
                                : JsonValues.simpleNumber(text, start);
                boolean simple = end >= 0;
                end = simple ? end : JsonValues.value(text, start);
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
            JsonLead lead = leads[Math.min(place, LEADS - 1)];
            boolean known = lead.isAt(text, at) && text.get(at + lead.length()) > ' ';
            if (!known && !learn(lead, at, place == 0 ? '{' : ',')) {
                return -1;
            }
            int start = at + lead.length();
            int end = JsonValues.value(text, start);
            return end < 0 || lead.column() < 0 || take(lead.column(), start, end, false)
                    ? end
                    : -1;
        }

        /** The position after the object, if it ends here. */
        private int closingBrace(int from, boolean lineStart) {
            int at = JsonValues.spaces(text, from);
            if (lineStart) {
                if (text.get(at) != '{') {
                    return -1;
                }
                at = JsonValues.spaces(text, at + 1);
            }
            return text.get(at) == '}' ? at + 1 : -1;
        }

        private boolean learn(JsonLead lead, int from, char opening) {
            int at = JsonValues.spaces(text, from);
            if (text.get(at) != opening) {
                return false;
            }
            int name = JsonValues.spaces(text, at + 1);
            int nameEnd = JsonValues.name(text, name);
            int value = nameEnd < 0 ? -1 : JsonValues.colon(text, nameEnd);
            if (value >= 0) {
                lead.set(text, from, value, column(name + 1, nameEnd - 1));
            }
            return value >= 0;
        }

        private int column(int from, int to) {
            for (int column = 0; column < names.length; column++) {
                if (Bytes.equal(text, from, to, names[column])) {
                    return column;
                }
            }
            return -1;
        }

        /**
         * Flink takes a string for any type. Of other values, it turns only some into their own
         * text.
         *
         * @param simple whether the value is known to have no escape
         */
        private boolean take(int column, int start, int end, boolean simple) {
            byte first = text.get(start);
            if (seenIn[column] == rows || first == '{' || first == '[') {
                return refuseValue(column);
            }
            seenIn[column] = rows;
            fields++;
            if (first == 'n') {
                return true;
            }
            int quote = first == '"' ? 1 : 0;
            if (!cells[column].accepts(text, start + quote, end - quote)) {
                return refuseValue(column);
            }
            if (simple) {
                packed.addWithoutEscapes(column, start + quote, end - quote);
            } else {
                packed.add(column, start + quote, end - quote);
            }
            return true;
        }

        private boolean refuseValue(int column) {
            reason = cells[column].complaint();
            return false;
        }
    }
}
