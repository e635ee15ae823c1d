package io.flinkgpu.planner.estimate;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.annotation.Internal;

/**
 * The estimated number of rows of a relation, and an estimate for each of its columns.
 *
 * @param rows the number of rows, at least one
 * @param columns one estimate for each field
 */
@Internal
public record RelationEstimate(double rows, List<ColumnEstimate> columns) {

    /** Keeps products of many large inputs finite. */
    private static final double MOST_ROWS = 1e100;

    /** Bounds the row count, and each distinct count by it. */
    public RelationEstimate {
        double bounded = Math.min(MOST_ROWS, Math.max(1, rows));
        rows = bounded;
        columns =
                columns.stream()
                        .map(
                                column ->
                                        column.distinct() > bounded
                                                ? column.withDistinct(bounded)
                                                : column)
                        .toList();
    }

    /** The cross product of the given relations. */
    public static RelationEstimate product(List<RelationEstimate> factors) {
        double rows = 1;
        List<ColumnEstimate> columns = new ArrayList<>();
        for (RelationEstimate factor : factors) {
            rows *= factor.rows;
            columns.addAll(factor.columns);
        }
        return new RelationEstimate(rows, columns);
    }

    /** The estimate for one field. */
    public ColumnEstimate column(int field) {
        return columns.get(field);
    }

    /** The average size of a row in columnar form, at least one byte. */
    public double rowBytes() {
        return Math.max(1, columns.stream().mapToDouble(ColumnEstimate::bytes).sum());
    }

    /** The share of these rows whose keys occur in another relation. */
    public double matchedShare(int[] keys, RelationEstimate other, int[] otherKeys) {
        Map<List<ColumnEstimate.Origin>, JoinKey> byTables = new LinkedHashMap<>();
        for (int i = 0; i < keys.length; i++) {
            JoinKey.add(column(keys[i]), other.column(otherKeys[i]), byTables);
        }
        return byTables.values().stream()
                .mapToDouble(key -> key.matchedShare(other.rows))
                .reduce(1, (first, second) -> first * second);
    }

    /** The number of different combinations of the given fields, where null is a value. */
    public double distinct(Iterable<Integer> fields) {
        Map<ColumnEstimate.Origin, Double> combinations = new LinkedHashMap<>();
        for (int field : fields) {
            ColumnEstimate column = column(field);
            double values = column.distinct() + (column.nullFraction() > 0 ? 1 : 0);
            combinations.merge(
                    column.origin(),
                    values,
                    (first, second) -> Math.min(first * second, column.origin().rows()));
        }
        return Math.min(
                rows,
                combinations.values().stream().reduce(1.0, (first, second) -> first * second));
    }

    /** The relation after a random share of its rows is kept. */
    public RelationEstimate sampled(double share) {
        return new RelationEstimate(
                rows * share, columns.stream().map(column -> column.sampled(rows, share)).toList());
    }

    public RelationEstimate with(int field, ColumnEstimate column) {
        List<ColumnEstimate> changed = new ArrayList<>(columns);
        changed.set(field, column);
        return new RelationEstimate(rows, changed);
    }
}
