package io.flinkgpu.runtime.expression;

import java.io.Serializable;
import java.util.List;
import org.apache.flink.annotation.Internal;

/** A test of rows, which reads the columns of its extensions after those of its input. */
@Internal
public record Condition(List<AppendedColumns> extensions, PlannedExpression test)
        implements Serializable {}
