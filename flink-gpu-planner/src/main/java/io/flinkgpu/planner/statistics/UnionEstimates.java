package io.flinkgpu.planner.statistics;

import io.flinkgpu.planner.estimate.ColumnEstimate;
import io.flinkgpu.planner.estimate.ColumnEstimate.Origin;
import io.flinkgpu.planner.estimate.ColumnEstimate.Range;
import io.flinkgpu.planner.estimate.RelationEstimate;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.calcite.rel.core.Union;
import org.apache.calcite.util.ImmutableBitSet;
import org.apache.flink.table.planner.plan.nodes.calcite.Expand;

/** Estimates the rows and columns of a union, and of the expansion of rows for grouping sets. */
final class UnionEstimates {
    private UnionEstimates() {}

    static RelationEstimate of(Union union, List<RelationEstimate> parts) {
        Origin origin = new Origin(rows(parts));
        ImmutableBitSet fields = ImmutableBitSet.range(union.getRowType().getFieldCount());
        RelationEstimate all =
                new RelationEstimate(
                        rows(parts),
                        fields.asList().stream()
                                .map(field -> concatenate(parts, field, origin))
                                .toList());
        return union.all ? all : new RelationEstimate(all.distinct(fields), all.columns());
    }

    /** The columns that differ between grouping sets combine only as they do within each set. */
    static RelationEstimate of(Expand expand, RelationEstimate input) {
        List<RelationEstimate> parts =
                expand.projects().stream()
                        .map(row -> ProjectionEstimates.project(input, row))
                        .toList();
        int width = expand.getRowType().getFieldCount();
        List<Integer> varying =
                IntStream.range(0, width)
                        .filter(
                                field ->
                                        expand.projects().stream()
                                                        .map(row -> row.get(field))
                                                        .distinct()
                                                        .count()
                                                > 1)
                        .boxed()
                        .toList();
        Origin origin =
                new Origin(parts.stream().mapToDouble(part -> part.distinct(varying)).sum());
        List<ColumnEstimate> columns = new ArrayList<>(parts.get(0).columns());
        varying.forEach(field -> columns.set(field, concatenate(parts, field, origin)));
        return new RelationEstimate(rows(parts), columns);
    }

    private static double rows(List<RelationEstimate> parts) {
        return parts.stream().mapToDouble(RelationEstimate::rows).sum();
    }

    /**
     * The parts may hold the same values or different ones, so only the largest count is certain.
     */
    private static ColumnEstimate concatenate(
            List<RelationEstimate> parts, int field, Origin origin) {
        double rows = rows(parts);
        double distinct = 0;
        double domain = 0;
        double certain = 0;
        double nulls = 0;
        double bytes = 0;
        Range range = parts.get(0).column(field).range();
        for (RelationEstimate part : parts) {
            ColumnEstimate column = part.column(field);
            distinct += column.distinct();
            domain += column.domain();
            certain = Math.max(certain, column.distinct() * column.certainty());
            nulls += column.nullFraction() * part.rows() / rows;
            bytes += column.bytes() * part.rows() / rows;
            Range other = column.range();
            range =
                    range == null || other == null
                            ? null
                            : new Range(
                                    Math.min(range.min(), other.min()),
                                    Math.max(range.max(), other.max()));
        }
        return new ColumnEstimate(
                distinct, domain, certain / distinct, Math.min(1, nulls), range, bytes, origin);
    }
}
