package io.flinkgpu.formats.loader;

import io.flinkgpu.runtime.expression.Expression.Literal;
import java.util.Map;
import org.apache.flink.annotation.Internal;

/**
 * The smallest run of rows that a {@link Format} can decode by itself, such as a row group or some
 * lines of text. The loader decodes many blocks as one batch.
 */
@Internal
public interface DecodableBlock extends FileRowRange {
    long rows();

    /** The values of the columns that the file does not store, by their position in a batch. */
    Map<Integer, Literal> constants();
}
