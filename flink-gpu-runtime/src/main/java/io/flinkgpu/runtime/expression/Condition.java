package io.flinkgpu.runtime.expression;

import java.io.Serializable;
import java.util.List;
import org.apache.flink.annotation.Internal;

/**
 * The predicate of a filter or a join. Its extensions first append columns to the input, and then
 * its test reads the widened batch.
 */
@Internal
public record Condition(List<AppendedColumns> extensions, PlannedExpression test)
        implements Serializable {}
