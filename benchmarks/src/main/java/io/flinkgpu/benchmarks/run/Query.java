package io.flinkgpu.benchmarks.run;

import static java.util.Objects.requireNonNull;

import io.flinkgpu.benchmarks.answer.RowOrder;
import java.time.ZoneId;
import java.util.Arrays;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.apache.flink.annotation.Internal;

/**
 * One query or INSERT of a benchmark, with its SQL for each system and how its answer is to be
 * checked.
 *
 * @param spellings the SQL for each contender that can run it, which Flink always can
 * @param options Flink's, which hold from this query on
 * @param zone the JVM's and the session's time zone, which holds from this query on
 */
@Internal
public record Query(
        String name,
        Map<Contender, String> spellings,
        Expectation expectation,
        Map<String, String> options,
        Optional<ZoneId> zone) {

    /**
     * How a query's answer is checked.
     *
     * @param likeDuckDb whether Flink's answer has to be DuckDB's
     * @param tolerance how far an estimate may be from DuckDB's number, as a share of it
     * @param reference SQL for DuckDB that gives the right answer, where its own spelling of the
     *     query does not; it is not timed
     * @param written for an INSERT, what stands for its answer
     */
    public record Expectation(
            RowOrder order,
            boolean likeDuckDb,
            double tolerance,
            Optional<String> reference,
            Optional<Written> written) {}

    /**
     * The table that an INSERT fills, and SQL that sums up its rows.
     *
     * @param inCatalog whether the session that wrote the table runs that SQL, in place of DuckDB
     */
    public record Written(String table, String checksum, boolean inCatalog) {
        /** A folder of Parquet files. */
        public Written(String table, String checksum) {
            this(table, checksum, false);
        }
    }

    /** A query in SQL that all contenders accept. */
    public Query(String name, String sql, RowOrder order, boolean likeDuckDb) {
        this(
                name,
                Arrays.stream(Contender.values()).collect(Collectors.toMap(one -> one, one -> sql)),
                new Expectation(order, likeDuckDb, 0, Optional.empty(), Optional.empty()),
                Map.of(),
                Optional.empty());
    }

    public Query(String name, String sql) {
        this(name, sql, RowOrder.of(sql), true);
    }

    /** The same query under another name, with other options. */
    public Query with(String newName, Map<String, String> newOptions) {
        return new Query(newName, spellings, expectation, newOptions, zone);
    }

    /** Flink's spelling. */
    public String sql() {
        return sql(Contender.FLINK);
    }

    public String sql(Contender contender) {
        return requireNonNull(spellings.get(contender));
    }

    /** The statement whose answer in DuckDB is the right one. */
    String referenceSql() {
        return expectation.reference().orElseGet(() -> sql(Contender.DUCKDB));
    }

    /** All the SQL that the right answer depends on. */
    String answerKey() {
        return referenceSql() + expectation.written().map(Written::checksum).orElse("");
    }
}
