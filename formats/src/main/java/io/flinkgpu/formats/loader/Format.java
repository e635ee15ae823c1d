package io.flinkgpu.formats.loader;

import io.flinkgpu.formats.scan.BatchReader;
import java.util.List;
import org.apache.flink.annotation.Internal;

/**
 * What one file format adds to the {@link Loader}, for one task.
 *
 * @param <P> what it fetches, such as a row group or a range of text
 * @param <B> what it decodes. Text learns its blocks of lines only from the bytes.
 */
@Internal
public interface Format<P extends FetchablePiece, B extends DecodableBlock> {
    /**
     * Starts to fetch and prepare the pieces in the background. Never blocks.
     *
     * @param pieces of one shape
     * @param resources owns the memory and the background work, and outlives the result
     */
    BatchLoad<B> start(List<P> pieces, LoadResources resources);

    /** Reads a piece with Flink's own code. */
    BatchReader readWithFlink(P piece);
}
