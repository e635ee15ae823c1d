package io.flinkgpu.planner.plan.property;

import org.apache.flink.annotation.Internal;

/**
 * The distribution and order in which a node has to get the rows of an input.
 *
 * @param target where an exchange sends the rows, if one is needed
 * @param keys for {@link Exchanged#UNLESS_GROUPED}, the columns whose equal values have to be in
 *     one task
 */
@Internal
public record Requirement(Exchanged exchanged, Distribution target, int[] keys, SortOrder order) {
    public static final Requirement NONE =
            new Requirement(Exchanged.NEVER, Distribution.ANY, new int[0], SortOrder.NONE);

    /** All rows have to be in one task. */
    public static final Requirement SINGLE = groupedBy(new int[0]);

    /** When the rows have to pass an exchange. */
    public enum Exchanged {
        NEVER,
        UNLESS_GROUPED,
        ALWAYS
    }

    /** Rows with equal keys have to be in one task. Without keys, all rows have to. */
    public static Requirement groupedBy(int[] keys) {
        return groupedBy(keys, keys.length == 0 ? Distribution.SINGLE : Distribution.hash(keys));
    }

    public static Requirement groupedBy(int[] keys, Distribution otherwise) {
        return new Requirement(Exchanged.UNLESS_GROUPED, otherwise, keys, SortOrder.NONE);
    }

    /** The node reads this input from an exchange, however its rows are distributed already. */
    public static Requirement exchangedTo(Distribution target) {
        return new Requirement(Exchanged.ALWAYS, target, new int[0], SortOrder.NONE);
    }

    /** The same distribution, with the rows of each task in an order. */
    public Requirement sortedBy(SortOrder newOrder) {
        return new Requirement(exchanged, target, keys, newOrder);
    }

    public boolean needsExchange(Layout given) {
        return exchanged == Exchanged.ALWAYS
                || exchanged == Exchanged.UNLESS_GROUPED && !given.distribution().groups(keys);
    }

    /** The layout that rows have once this requirement is met. */
    public Layout applyTo(Layout given) {
        Layout moved = needsExchange(given) ? given.afterExchange(target) : given;
        return moved.isSortedBy(order.keys())
                ? moved
                : new Layout(moved.distribution(), order.keys());
    }
}
