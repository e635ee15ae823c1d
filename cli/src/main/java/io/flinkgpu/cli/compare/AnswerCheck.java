package io.flinkgpu.cli.compare;

import io.flinkgpu.cli.compare.rows.ColumnCheck;
import io.flinkgpu.cli.compare.rows.Difference;
import io.flinkgpu.cli.compare.rows.RowComparison;
import io.flinkgpu.hook.LogicalQuery.Cause;
import io.flinkgpu.hook.LogicalQuery.Variation;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Compares two answers to a query, as strictly as the query allows. Columns that may differ between
 * correct runs are left out only if the answers do not agree with them.
 */
final class AnswerCheck {
    /**
     * @param omissions a sentence for each thing that was left out
     */
    record Result(Difference difference, List<String> omissions) {}

    private final Variation variation;
    private final List<Integer> orderColumns;

    AnswerCheck(Variation variation, List<Integer> orderColumns) {
        this.variation = variation;
        this.orderColumns = orderColumns;
    }

    Result compare(Run.Finished actual, Run.Finished expected) throws IOException {
        List<ColumnCheck> checks = new ArrayList<>();
        for (Set<Cause> column : variation.columns()) {
            checks.add(hasFloatSum(column) ? ColumnCheck.APPROXIMATE : ColumnCheck.EXACT);
        }
        Difference strict =
                new RowComparison(checks, orderColumns).difference(actual.rows(), expected.rows());
        if (strict.isNone()) {
            return new Result(strict, List.of());
        }

        List<String> omissions = new ArrayList<>();
        for (int i = 0; i < checks.size(); i++) {
            String causes = unrepeatable(variation.columns().get(i));
            if (!causes.isEmpty()) {
                checks.set(i, ColumnCheck.NONE);
                omissions.add(
                        "The column %s was not checked, since it comes from %s."
                                .formatted(expected.rows().type().getFieldNames().get(i), causes));
            }
        }
        String ofOrder = orderColumns.isEmpty() ? "" : unrepeatable(variation.order());
        if (!ofOrder.isEmpty()) {
            omissions.add(
                    "The order of the rows was not checked, since it comes from %s."
                            .formatted(ofOrder));
        }
        return new Result(
                omissions.isEmpty()
                        ? strict
                        : new RowComparison(checks, ofOrder.isEmpty() ? orderColumns : List.of())
                                .difference(actual.rows(), expected.rows()),
                omissions);
    }

    /** The calls that make two correct runs give other rows, in words, or no text. */
    String unrepeatableRows() {
        return unrepeatable(variation.rows());
    }

    boolean dependsOnFloatSums() {
        return Stream.concat(
                        Stream.of(variation.rows(), variation.order()),
                        variation.columns().stream())
                .anyMatch(AnswerCheck::hasFloatSum);
    }

    private static boolean hasFloatSum(Collection<Cause> causes) {
        return causes.stream().anyMatch(cause -> cause.kind() == Cause.Kind.FLOAT_SUM);
    }

    private static String unrepeatable(Collection<Cause> causes) {
        return causes.stream()
                .filter(cause -> cause.kind() != Cause.Kind.FLOAT_SUM)
                .map(
                        cause ->
                                cause.function()
                                        + (cause.kind() == Cause.Kind.ROW_ORDER
                                                ? ", which depends on the order in which rows arrive"
                                                : ", which is not deterministic"))
                .sorted()
                .collect(Collectors.joining(", and "));
    }
}
