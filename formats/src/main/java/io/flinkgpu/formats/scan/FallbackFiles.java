package io.flinkgpu.formats.scan;

import io.flinkgpu.formats.files.DataFile;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.annotation.Internal;

/**
 * The files that a scan would leave to Flink's reader, as far as options and footers show that
 * before it runs.
 *
 * @param scale how many times larger the table is than the sample that was checked
 */
@Internal
public record FallbackFiles(List<Finding> findings, double scale) {
    public static final FallbackFiles NONE = new FallbackFiles(List.of(), 1);

    private static final int SAMPLE_SIZE = 256;

    /**
     * @param reason a cause, and after a semicolon its remedy if there is one
     */
    public record Finding(DataFile file, String reason) {}

    /** Checks evenly spaced ones among a table's files or splits. */
    public static <T> FallbackFiles of(List<T> all, Function<List<T>, Stream<Finding>> check) {
        int size = Math.min(all.size(), SAMPLE_SIZE);
        List<T> sample =
                IntStream.range(0, size)
                        .mapToObj(i -> all.get((int) ((long) i * all.size() / size)))
                        .toList();
        return size == 0
                ? NONE
                : new FallbackFiles(check.apply(sample).toList(), (double) all.size() / size);
    }
}
