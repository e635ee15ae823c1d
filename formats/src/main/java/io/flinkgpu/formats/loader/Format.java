package io.flinkgpu.formats.loader;

import io.flinkgpu.formats.scan.BatchReader;
import java.util.List;
import org.apache.flink.annotation.Internal;

/**
 * What a file format has to provide so that the {@link Loader} can read it: a way to fetch pieces
 * of files for the GPU, and a way to read a piece with Flink's own code. Each task has its own
 * instance.
 *
 * @param <P> the unit that it fetches, such as a row group or a range of text
 * @param <B> the unit that it decodes. For Parquet that is again a row group. For text it is a
 *     block of whole lines, which is known only once the bytes have been read.
 */
@Internal
public interface Format<P extends FetchablePiece, B extends DecodableBlock> {
    /**
     * Starts to fetch the pieces, and to prepare them on the CPU, in the background. It never
     * blocks.
     *
     * @param pieces all have the same {@link FetchablePiece#shape}
     * @param resources provides the memory and the threads. The loader closes it after the last use
     *     of the result.
     */
    BatchLoad<B> start(List<P> pieces, LoadResources resources);

    /** Reads a piece that the GPU cannot decode with Flink's own reader. */
    BatchReader readWithFlink(P piece);
}
