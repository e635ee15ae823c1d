package io.flinkgpu.formats.text;

import io.flinkgpu.formats.files.DataFile;
import io.flinkgpu.formats.loader.Block;
import io.flinkgpu.runtime.expression.Expression.Literal;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Whole rows between two places in the buffer of a load.
 *
 * @param rows unknown where there is a fallback reason
 * @param columnSizes for JSON, as the {@link JsonCheck.Verdict} has them
 * @param patches for CSV, the odd rows among the plain ones
 */
record TextBlock(
        LoadedRange range,
        int from,
        int to,
        long rows,
        Optional<String> fallbackReason,
        List<Integer> columnSizes,
        List<Patches.Patch> patches)
        implements Block {
    /** In place of {@code to}: the block ends with its first row, wherever that may be. */
    static final int ROW_END = -1;

    /** In place of {@code to}: the block ends with the file. */
    static final int FILE_END = -2;

    /** A block for Flink's reader. */
    static TextBlock odd(LoadedRange range, int from, int to, String reason) {
        return new TextBlock(range, from, to, 0, Optional.of(reason), List.of(), List.of());
    }

    /** The same rows, with one block wherever Flink's reader would take several in a row. */
    static List<TextBlock> joinOdd(List<TextBlock> blocks) {
        List<TextBlock> joined = new ArrayList<>();
        for (TextBlock block : blocks) {
            int last = joined.size() - 1;
            if (last >= 0 && block.continuesOdd(joined.get(last))) {
                TextBlock before = joined.get(last);
                joined.set(
                        last,
                        odd(
                                block.range,
                                before.from,
                                block.to,
                                before.fallbackReason.orElseThrow()));
            } else {
                joined.add(block);
            }
        }
        return joined;
    }

    private boolean continuesOdd(TextBlock before) {
        return fallbackReason.isPresent()
                && before.fallbackReason.isPresent()
                && range.offset() == before.range.offset()
                && to > from;
    }

    static int rows(List<TextBlock> blocks) {
        return Math.toIntExact(blocks.stream().mapToLong(TextBlock::rows).sum());
    }

    @Override
    public DataFile file() {
        return range.range().file();
    }

    @Override
    public Map<Integer, Literal> constants() {
        return range.constants();
    }
}
