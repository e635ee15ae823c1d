package io.flinkgpu.benchmarks.answer;

import java.io.Serializable;
import java.util.List;
import org.apache.flink.annotation.Internal;
import org.jspecify.annotations.Nullable;

/**
 * The rows of a query in the order that they came, as Flink's or JDBC's Java values. A nested row
 * or an array is a list, and a timestamp a {@code LocalDateTime}.
 */
@Internal
public record Answer(List<String> columns, List<List<@Nullable Object>> rows)
        implements Serializable {}
