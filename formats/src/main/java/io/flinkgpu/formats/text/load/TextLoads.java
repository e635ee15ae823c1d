package io.flinkgpu.formats.text.load;

import io.flinkgpu.formats.loader.BatchLoad;
import io.flinkgpu.formats.loader.LoadResources;
import java.util.List;
import org.apache.flink.annotation.Internal;

/**
 * Starts to fetch and check ranges of text for one task. CSV and JSON lines each have an
 * implementation.
 *
 * @param <F> see {@link TextBlock}
 */
@Internal
public interface TextLoads<F> {
    /** Starts to read and check the pieces in the background. */
    BatchLoad<TextBlock<F>> start(List<TextRange> pieces, LoadResources resources);
}
