package io.flinkgpu.planner.plan.property;

import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.annotation.Internal;

/**
 * How rows are spread over the tasks of a stage.
 *
 * @param keys for each key of a hash, the columns that are known to hold its value
 */
@Internal
public record Distribution(Kind kind, List<Set<Integer>> keys) {
    public static final Distribution ANY = new Distribution(Kind.ANY, List.of());
    public static final Distribution SINGLE = new Distribution(Kind.SINGLE, List.of());
    public static final Distribution BROADCAST = new Distribution(Kind.BROADCAST, List.of());

    /** The kinds. Only HASH has keys. */
    public enum Kind {
        ANY,
        SINGLE,
        BROADCAST,
        /** By the engines' hash, which is not Flink's. */
        HASH
    }

    public static Distribution hash(int... columns) {
        return new Distribution(
                Kind.HASH, Arrays.stream(columns).<Set<Integer>>mapToObj(Set::of).toList());
    }

    /** One column for each key. */
    public int[] columns() {
        return keys.stream().mapToInt(Collections::min).toArray();
    }

    /** Whether rows that are equal in these columns are in one task. */
    public boolean groups(int[] columns) {
        return kind == Kind.SINGLE || hashedPositions(columns).isPresent();
    }

    /**
     * The distribution that brings each row of another input to the task that has its matches here.
     *
     * @param columns the keys of this input, which it {@link #groups}
     * @param otherColumns the columns of the other input that they equal
     */
    public Distribution matching(int[] columns, int[] otherColumns) {
        return hashedPositions(columns)
                .map(
                        positions ->
                                hash(
                                        Arrays.stream(positions)
                                                .map(position -> otherColumns[position])
                                                .toArray()))
                .orElse(SINGLE);
    }

    /**
     * For each key, its position among the columns; empty unless the columns cover a hash's keys.
     */
    private Optional<int[]> hashedPositions(int[] columns) {
        int[] positions =
                keys.stream()
                        .mapToInt(key -> positionsOf(key, columns).findFirst().orElse(-1))
                        .toArray();
        return kind == Kind.HASH && Arrays.stream(positions).allMatch(position -> position >= 0)
                ? Optional.of(positions)
                : Optional.empty();
    }

    /**
     * The distribution after a projection.
     *
     * @param sources for each output column, the input column that it copies, or -1
     */
    public Distribution project(int[] sources) {
        List<Set<Integer>> projected =
                keys.stream()
                        .map(key -> positionsOf(key, sources).boxed().collect(Collectors.toSet()))
                        .toList();
        return projected.stream().anyMatch(Set::isEmpty) ? ANY : new Distribution(kind, projected);
    }

    private static IntStream positionsOf(Set<Integer> key, int[] columns) {
        return IntStream.range(0, columns.length).filter(i -> key.contains(columns[i]));
    }

    /** The distribution once it is known that two columns are equal. */
    public Distribution withEqual(int column, int equal) {
        return new Distribution(
                kind,
                keys.stream()
                        .map(
                                key ->
                                        key.contains(column)
                                                ? Stream.concat(key.stream(), Stream.of(equal))
                                                        .collect(Collectors.toSet())
                                                : key)
                        .toList());
    }
}
