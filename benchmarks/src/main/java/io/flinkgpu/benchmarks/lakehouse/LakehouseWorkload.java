package io.flinkgpu.benchmarks.lakehouse;

import io.flinkgpu.benchmarks.answer.RowOrder;
import io.flinkgpu.benchmarks.run.Contender;
import io.flinkgpu.benchmarks.run.Query;
import io.flinkgpu.benchmarks.run.Workload;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.annotation.Internal;

/**
 * Prepares the {@link Workload} of {@code bench lakehouse}. It writes TPC-H's line items to each
 * format, and scans its orders in a Paimon table in which a tenth of the keys have been updated.
 */
@Internal
public final class LakehouseWorkload {
    private static final String CHECKSUM =
            "SELECT COUNT(*), SUM(l_orderkey), SUM(l_extendedprice), MAX(l_shipdate), SUM(CAST(CHAR_LENGTH(l_comment) AS BIGINT)) FROM ";

    private static final String UPDATED = "MOD(o_orderkey, 10) = 0";
    private static final String NEW_VERSIONS =
            "SELECT o_orderkey, o_custkey, 'U', CAST(o_totalprice + 1 AS DECIMAL(15, 2)), o_orderdate, o_orderpriority, o_clerk, o_shippriority, o_comment FROM orders WHERE "
                    + UPDATED;
    private static final String SCAN =
            "SELECT o_orderstatus, o_orderpriority, COUNT(*), SUM(o_custkey), SUM(o_totalprice), MAX(o_orderdate), MAX(o_clerk), SUM(CAST(CHAR_LENGTH(o_comment) AS BIGINT)) FROM %s GROUP BY o_orderstatus, o_orderpriority";

    private LakehouseWorkload() {}

    /** The scan is there if Paimon is among the formats. */
    public static Workload prepare(Workload tpch, List<TableFormat> formats, Warehouse warehouse) {
        List<String> ddl = new ArrayList<>(tpch.flinkDdl());
        List<Query> queries = new ArrayList<>();
        for (TableFormat format : formats) {
            Path folder = warehouse.folder(tpch, format + "-changed");
            ddl.addAll(format.open(folder));
            if (format == TableFormat.PAIMON) {
                queries.add(scanOfUpdatedOrders(tpch, warehouse, folder, ddl));
            }
            String table = format.database() + ".written";
            ddl.add("DROP TABLE IF EXISTS " + table);
            ddl.add(format.createLike("written", "lineitem", folder));
            queries.add(
                    query(
                            "write_" + format,
                            "INSERT OVERWRITE " + table + " SELECT * FROM lineitem",
                            CHECKSUM + "lineitem",
                            Optional.of(new Query.Written(table, CHECKSUM + table, true))));
        }
        return new Workload(
                "Lakehouse", tpch.scale(), tpch.directory(), tpch.tables(), ddl, queries);
    }

    /** The option write-only keeps Paimon from compacting the table. */
    private static Query scanOfUpdatedOrders(
            Workload tpch, Warehouse warehouse, Path folder, List<String> ddl) {
        String table = TableFormat.PAIMON.database() + ".orders";
        List<String> creation = new ArrayList<>(ddl);
        creation.add(
                "CREATE TABLE %s (o_orderkey BIGINT NOT NULL, o_custkey BIGINT, o_orderstatus STRING, o_totalprice DECIMAL(15, 2), o_orderdate DATE, o_orderpriority STRING, o_clerk STRING, o_shippriority INT, o_comment STRING, PRIMARY KEY (o_orderkey) NOT ENFORCED) WITH ('bucket' = '16', 'write-only' = 'true')"
                        .formatted(table));
        String insert = "INSERT INTO " + table + " ";
        warehouse.load(
                tpch,
                folder,
                creation,
                List.of(insert + "SELECT * FROM orders", insert + NEW_VERSIONS));
        return query(
                "scan_updated",
                SCAN.formatted(table),
                SCAN.formatted(
                        "(SELECT * FROM orders WHERE NOT %s UNION ALL %s)"
                                .formatted(UPDATED, NEW_VERSIONS)),
                Optional.empty());
    }

    /** DuckDB is not timed, and only finds the right answer in the generated files. */
    private static Query query(
            String name, String sql, String reference, Optional<Query.Written> written) {
        return new Query(
                name,
                Map.of(Contender.PLUGIN, sql, Contender.FLINK, sql),
                new Query.Expectation(
                        RowOrder.of(reference), true, 0, Optional.of(reference), written),
                Map.of(),
                Optional.empty());
    }
}
