package io.flinkgpu.e2e.random;

import static org.junit.jupiter.api.Assumptions.assumeFalse;

import io.flinkgpu.e2e.harness.Failures;
import java.util.concurrent.Callable;
import java.util.regex.Pattern;

/** Faults of stock Flink that generated queries run into, and that leave no answer to compare. */
final class StockFaults {
    /**
     * Some nested subqueries, an aggregate straight over a sort (FLINK-38397), and some filters
     * that are pushed into an ORC scan.
     */
    private static final Pattern KNOWN =
            Pattern.compile(
                    "unexpected correlate variable"
                            + "|rule FlinkExpandConversionRule.*BatchPhysicalLocalHashAggregate"
                            + "|Index is not populated");

    private StockFaults() {}

    /** Aborts the test if stock Flink fails in one of the known ways. */
    static <T> T unlessOneOccurs(Callable<T> onStockFlink) throws Exception {
        try {
            return onStockFlink.call();
        } catch (RuntimeException e) {
            assumeFalse(
                    KNOWN.matcher(Failures.messages(e)).find(),
                    "Stock Flink cannot run this query, so it has no answer to compare");
            throw e;
        }
    }
}
