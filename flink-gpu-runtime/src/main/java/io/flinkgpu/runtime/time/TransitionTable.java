package io.flinkgpu.runtime.time;

import static org.apache.flink.util.Preconditions.checkArgument;

import java.util.Arrays;
import java.util.function.LongBinaryOperator;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.flink.annotation.Internal;

/**
 * A value that changes at certain times and is constant between them, such as the offset of a time
 * zone. Times are milliseconds since 1970. A table never changes.
 */
@Internal
public final class TransitionTable {
    private final long[] transitions;

    /** Before each transition, and after the last. */
    private final long[] values;

    /** Computes a value from other tables. */
    public interface Formula {
        /** The times that it looks up must be the given one plus values that it has looked up. */
        long at(long time, Lookup lookup);
    }

    /** How a {@link Formula} reads a table. */
    public interface Lookup {
        long at(TransitionTable table, long time);
    }

    private TransitionTable(long[] transitions, long[] values) {
        this.transitions = transitions;
        this.values = values;
    }

    public static TransitionTable constant(long value) {
        return new Builder(value).build();
    }

    /**
     * The table of a formula, which holds from the first time to the last. A formula keeps its
     * value until one of its lookups reaches a transition, so it is evaluated only there.
     */
    public static TransitionTable of(Formula formula, long first, long last) {
        Builder table = new Builder(formula.at(first, TransitionTable::at));
        for (long time = first; time <= last; ) {
            NearestTransition lookup = new NearestTransition(last - time + 1);
            table.from(time, formula.at(time, lookup));
            time += lookup.distance;
        }
        return table.build();
    }

    public long at(long time) {
        return values[passed(time)];
    }

    /** How many transitions lie at or before a time. */
    private int passed(long time) {
        int found = Arrays.binarySearch(transitions, time);
        return found >= 0 ? found + 1 : -found - 1;
    }

    /** The part that holds from the first time to the last. */
    public TransitionTable between(long first, long last) {
        int from = passed(first);
        int to = passed(last);
        return new TransitionTable(
                Arrays.copyOfRange(transitions, from, to),
                Arrays.copyOfRange(values, from, to + 1));
    }

    /**
     * Moves the transitions, as from instants to the local times at which clocks see them.
     *
     * @param delay how much later a transition comes, from the values before and after it
     */
    public TransitionTable delayed(LongBinaryOperator delay) {
        return new TransitionTable(
                IntStream.range(0, transitions.length)
                        .mapToLong(
                                i -> transitions[i] + delay.applyAsLong(values[i], values[i + 1]))
                        .toArray(),
                values);
    }

    public boolean isConstant() {
        return transitions.length == 0;
    }

    public boolean isZero() {
        return isConstant() && values[0] == 0;
    }

    /** In ascending order. */
    public LongStream transitions() {
        return Arrays.stream(transitions);
    }

    /** The value before each transition, and then that after the last. */
    public LongStream values() {
        return Arrays.stream(values);
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof TransitionTable table
                && Arrays.equals(transitions, table.transitions)
                && Arrays.equals(values, table.values);
    }

    @Override
    public int hashCode() {
        return 31 * Arrays.hashCode(transitions) + Arrays.hashCode(values);
    }

    /** Notes how far the times that are looked up can grow before one has another value. */
    private static final class NearestTransition implements Lookup {
        private long distance;

        NearestTransition(long limit) {
            distance = limit;
        }

        @Override
        public long at(TransitionTable table, long time) {
            int passed = table.passed(time);
            if (passed < table.transitions.length) {
                distance = Math.min(distance, table.transitions[passed] - time);
            }
            return table.values[passed];
        }
    }

    /** Takes values in the order of their times. */
    public static final class Builder {
        private final LongStream.Builder transitions = LongStream.builder();
        private final LongStream.Builder values = LongStream.builder();
        private long latestTime = Long.MIN_VALUE;
        private long latestValue;

        public Builder(long firstValue) {
            values.add(firstValue);
            latestValue = firstValue;
        }

        /** Sets the value from a time on. */
        public Builder from(long time, long value) {
            checkArgument(time > latestTime, "The times of a table must ascend");
            if (value != latestValue) {
                transitions.add(time);
                values.add(value);
            }
            latestTime = time;
            latestValue = value;
            return this;
        }

        public TransitionTable build() {
            return new TransitionTable(transitions.build().toArray(), values.build().toArray());
        }
    }
}
