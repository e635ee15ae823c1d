package io.flinkgpu.runtime.join;

import io.flinkgpu.runtime.expression.Condition;
import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.LogicalType;
import org.jspecify.annotations.Nullable;

/**
 * Describes a join as it travels in the job graph: its type, keys, condition and output columns.
 * Column numbers in {@code conditionColumns} and {@code output} count the probe side's columns,
 * then the build side's.
 *
 * @param probeKeys none for a nested-loop join
 * @param nullsEqual whether NULL keys match each other
 * @param condition what a pair must meet besides equal keys, over {@code conditionColumns}
 */
@Internal
public record JoinPlan(
        JoinKind kind,
        List<LogicalType> probeTypes,
        List<LogicalType> buildTypes,
        int[] probeKeys,
        int[] buildKeys,
        boolean nullsEqual,
        @Nullable Condition condition,
        int[] conditionColumns,
        int[] output,
        JoinOutputOrder order)
        implements Serializable {

    /** The same join, with the sides exchanged. */
    JoinPlan withSidesSwapped() {
        IntUnaryOperator moved =
                column ->
                        column < probeTypes.size()
                                ? column + buildTypes.size()
                                : column - probeTypes.size();
        return new JoinPlan(
                kind.withSidesSwapped(),
                buildTypes,
                probeTypes,
                buildKeys,
                probeKeys,
                nullsEqual,
                condition,
                Arrays.stream(conditionColumns).map(moved).toArray(),
                Arrays.stream(output).map(moved).toArray(),
                order);
    }

    /** The same join, over a build side that is reduced to its key columns. */
    JoinPlan overBuildKeys() {
        return new JoinPlan(
                kind,
                probeTypes,
                Arrays.stream(buildKeys).mapToObj(buildTypes::get).toList(),
                probeKeys,
                IntStream.range(0, buildKeys.length).toArray(),
                nullsEqual,
                condition,
                conditionColumns,
                output,
                order);
    }

    boolean hasKeys() {
        return probeKeys.length > 0;
    }

    /** Whether all that counts is if a key occurs on the other side, not how often. */
    boolean needsOnlyKeyPresence() {
        return hasKeys() && !kind.givesPairs() && condition == null;
    }

    /** Whether all that counts is if a row has a partner that meets the condition. */
    boolean stopsAtFirstMatch() {
        return !kind.givesPairs() && !needsOnlyKeyPresence();
    }

    /** Whether the build side can be reduced to its distinct keys. */
    boolean buildsOnlyKeys() {
        return needsOnlyKeyPresence() && !kind.tracksBuildRows();
    }
}
