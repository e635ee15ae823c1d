package io.flinkgpu.formats.text;

import java.util.List;

/** Tells whether cuDF would read some lines exactly as Flink does. Any thread may call it. */
interface LineCheck {
    /**
     * Checks whole lines, the last of which ends with a line feed. It may overwrite them.
     *
     * @param fileStart whether the first is the first of its file
     */
    Verdict check(Text text, int from, int to, boolean fileStart);

    /** Who has to read the lines. */
    enum Kind {
        /** The decoder. */
        PLAIN,
        /** Flink's reader, which will find one row in each. */
        ODD_VALUES,
        /** Flink's reader, which may find that a row starts elsewhere than a line does. */
        ODD_LINES
    }

    /**
     * @param rows unknown for odd lines
     * @param lastLine where the last line starts; unknown for odd lines
     * @param columnBytes for each column, the length of its values among the {@link PackedCells}
     *     that replace plain JSON lines; else empty
     * @param reason completes a sentence that ends with "because"
     */
    record Verdict(Kind kind, int rows, int lastLine, List<Integer> columnBytes, String reason) {
        static Verdict oddLines(String reason) {
            return new Verdict(Kind.ODD_LINES, 0, 0, List.of(), reason);
        }
    }
}
