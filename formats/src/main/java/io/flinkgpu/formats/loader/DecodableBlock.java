package io.flinkgpu.formats.loader;

import io.flinkgpu.runtime.expression.Expression.Literal;
import java.util.Map;
import org.apache.flink.annotation.Internal;

/** The least that a format decodes, once its bytes are fetched and prepared. */
@Internal
public interface DecodableBlock extends FileRowRange {
    long rows();

    /** The values of the columns that the file does not store, by their position in a batch. */
    Map<Integer, Literal> constants();
}
