package io.flinkgpu.e2e.sql;

import io.flinkgpu.compat.SupportedFlink;
import io.flinkgpu.e2e.harness.Failures;
import io.flinkgpu.e2e.harness.Outcome;
import io.flinkgpu.e2e.harness.Session;
import java.util.List;

/** The case files hold the newest Flink's answers. An older Flink is asked for its own. */
public final class StockAnswers {
    private StockAnswers() {}

    /** The case with the rows or the error that the running Flink gives without the plugin. */
    public static SqlRecord ofRunningFlink(SqlRecord record, Session session) {
        if (!SupportedFlink.isBefore("2.3")) {
            return record;
        }
        String id = record.header().get(1);
        String order = record.kind().equals("query") ? record.header().get(2) : "rowsort";
        try {
            Outcome stock = session.queryOnStockFlink(record.sql());
            return new SqlRecord(
                    List.of(),
                    List.of("query", id, order),
                    record.sql(),
                    order.equals("rowsort") ? stock.sortedRows() : stock.rows());
        } catch (Exception e) {
            List<String> causes = Failures.classNames(e);
            return record.kind().equals("error") && causes.contains(record.expectedException())
                    ? record
                    : SqlRecord.error(id, record.sql(), causes.get(causes.size() - 1));
        }
    }
}
