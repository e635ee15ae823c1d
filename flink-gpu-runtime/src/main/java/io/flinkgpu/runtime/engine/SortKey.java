package io.flinkgpu.runtime.engine;

import java.io.Serializable;
import org.apache.flink.annotation.Internal;

/**
 * One column of an ORDER BY, with its direction and the place of its NULLs. That place does not
 * depend on the direction.
 */
@Internal
public record SortKey(int column, boolean ascending, boolean nullsFirst) implements Serializable {}
