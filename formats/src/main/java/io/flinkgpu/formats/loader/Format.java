package io.flinkgpu.formats.loader;

import io.flinkgpu.formats.scan.ScanWork;
import java.util.List;
import org.apache.flink.annotation.Internal;

/**
 * What one file format adds to the {@link Loader}, for one task.
 *
 * @param <P> what it fetches, such as a row group or a range of text
 * @param <B> what it decodes. Text learns its blocks of lines only from the bytes.
 */
@Internal
public interface Format<P extends Piece, B extends Block> {
    /**
     * Starts to fetch and prepare the pieces in the background. Never blocks.
     *
     * @param pieces of one shape
     * @param loading owns the memory and the background work, and outlives the result
     */
    Load<B> start(List<P> pieces, Loading loading);

    /** Reads a piece with Flink's own code. */
    ScanWork readWithFlink(P piece);
}
