package io.flinkgpu.formats.text.load;

import io.flinkgpu.formats.files.DataFile;
import io.flinkgpu.formats.loader.DecodableBlock;
import io.flinkgpu.runtime.expression.Expression.Literal;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.annotation.Internal;

/**
 * A block of whole, checked rows in a {@link TextBuffer}, which is the unit in which text is
 * decoded.
 *
 * @param rows unknown where there is a fallback reason
 * @param findings what the check of the rows has found out for their decoding
 * @param <F> for JSON the size of a column, and for CSV some odd rows among the plain ones
 */
@Internal
public record TextBlock<F>(
        LoadedRange range,
        int from,
        int to,
        long rows,
        Optional<String> fallbackReason,
        List<F> findings)
        implements DecodableBlock {
    /** In place of {@code to}: the block ends with its first row, wherever that may be. */
    public static final int ROW_END = -1;

    /** In place of {@code to}: the block ends with the file. */
    public static final int FILE_END = -2;

    /** A block for Flink's reader. */
    public static <F> TextBlock<F> odd(LoadedRange range, int from, int to, String reason) {
        return new TextBlock<>(range, from, to, 0, Optional.of(reason), List.of());
    }

    /** The same rows, with one block wherever Flink's reader would take several in a row. */
    public static <F> List<TextBlock<F>> joinOdd(List<TextBlock<F>> blocks) {
        List<TextBlock<F>> joined = new ArrayList<>();
        for (TextBlock<F> block : blocks) {
            int last = joined.size() - 1;
            if (last >= 0 && block.continuesOdd(joined.get(last))) {
                TextBlock<F> before = joined.get(last);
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

    private boolean continuesOdd(TextBlock<F> before) {
        return fallbackReason.isPresent()
                && before.fallbackReason.isPresent()
                && range.offset() == before.range.offset()
                && to > from;
    }

    public static int rows(List<? extends TextBlock<?>> blocks) {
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
