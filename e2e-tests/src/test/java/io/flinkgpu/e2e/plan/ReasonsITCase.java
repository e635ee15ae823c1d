package io.flinkgpu.e2e.plan;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flinkgpu.e2e.harness.Cluster;
import io.flinkgpu.e2e.harness.Session;
import io.flinkgpu.e2e.harness.Shop;
import io.flinkgpu.runtime.engine.EngineKind;
import java.io.IOException;
import java.nio.file.Path;
import java.util.regex.Pattern;
import org.apache.flink.table.functions.AggregateFunction;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** EXPLAIN names the real cause of a fallback, and doing what it advises ends the fallback. */
class ReasonsITCase {
    /** What a statement has at first, and what it has once the advice is taken. */
    private static final Pattern CHANGE = Pattern.compile("<<(.*?)=>(.*?)>>");

    @TempDir Path folder;
    private Session session;

    @BeforeEach
    void openSession() throws IOException {
        session = Shop.session(Cluster.GPU_SHUFFLE, EngineKind.HOST);
        session.environment().createTemporaryFunction("Tally", Tally.class);
        session.execute(
                "CREATE TABLE parts (id INT, store STRING) PARTITIONED BY (store)"
                        + Shop.parquet(folder.resolve("parts")));
        session.execute("CREATE TABLE lines WITH ('format' = 'csv') LIKE parts");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            textBlock =
                    """
        SELECT <<LEAD(item, 1, 0) OVER (ORDER BY id)=>COALESCE(LEAD(item, 1) OVER (ORDER BY id), 0)>> FROM sales | a NULL that LEAD finds when there is a default; write COALESCE(LEAD(
        SELECT LAG(id, <<item=>2>>) OVER (ORDER BY id) FROM sales | is not a constant; write it as a literal
        SELECT <<COLLECT(id) OVER (PARTITION BY item) FROM sales=>n FROM sales JOIN (SELECT item, COLLECT(id) AS n FROM sales GROUP BY item) USING (item)>> | does not compute COLLECT in an OVER window; if the frame is the whole partition, use GROUP BY
        SELECT <<Tally=>COUNT>>(id) OVER (PARTITION BY item) FROM sales | Tally is a user-defined aggregate function; use built-in ones
        SELECT <<Tally=>COUNT>>(id) FROM sales GROUP BY item | Tally is a user-defined aggregate function; use built-in ones
        SELECT <<LISTAGG(store, '-') FILTER (WHERE id > 5)=>LISTAGG(CASE WHEN id > 5 THEN store END, '-')>> FROM sales | LISTAGG has both a separator and a FILTER; move the condition into a CASE
        SELECT RANK() OVER (ORDER BY <<weight=>CAST(weight AS DECIMAL(9, 2))>>) FROM sales | NaN and -0.0 keys; cast the float key to DECIMAL
        SELECT MAX(store) FROM sales GROUP BY <<weight=>CAST(weight AS DECIMAL(9, 2))>> | NaN and -0.0 keys; cast the float key to DECIMAL
        SELECT SUM(id) OVER (ORDER BY <<ARRAY[id, item]=>id, item>>) FROM sales | order by its parts instead
        SELECT COUNT(*) FROM sales GROUP BY <<ARRAY[weight]=>weight>> | as Flink does; use its parts as keys instead
        SELECT SUM(id) OVER (ORDER BY <<item=>CAST(item AS DECIMAL(10, 0))>> RANGE 2 PRECEDING) FROM sales | can wrap or round; order by a DECIMAL
        SELECT SUM(id) OVER (ORDER BY <<price=>COALESCE(price, 0)>> RANGE BETWEEN 2 PRECEDING AND 1 PRECEDING) FROM sales | the current row; order by COALESCE(
        SELECT SUM(id) OVER (ORDER BY <<price=>CAST(price AS DECIMAL(10, 3))>> RANGE 0.001 PRECEDING) FROM sales | give the key as many decimal places
        SELECT COLLECT(<<CAST(store AS BYTES)=>TO_BASE64(store)>>) FROM sales GROUP BY item | collect their TO_BASE64 instead
        SELECT PERCENTILE(id, <<COALESCE(id / 1E4, 0.5)=>0.5>>) FROM sales | not a constant from 0 to 1; write it as a literal
        SELECT s.id FROM <<sales s, items i WHERE s.id + RAND()=>(SELECT id, id + RAND() AS r FROM sales) s, items i WHERE r>> > i.kind | RAND is not deterministic; call it in a subquery
        SELECT id FROM sales WHERE LOWER(store) <<BETWEEN 'a' AND 'a～'=>LIKE 'a%'>> | from U+E000 on, where Flink's answer depends on its own operators; end the literal with a lower character, or use LIKE
        SELECT id, <<PROCTIME()=>CURRENT_TIMESTAMP>> FROM sales | use CURRENT_TIMESTAMP
        SELECT COUNT(*) FROM (SELECT CAST(sold AS <<TIMESTAMP(6)=>TIMESTAMP(3)>>) AS t FROM sales) GROUP BY TUMBLE(t, INTERVAL '1' HOUR) | cast the time to TIMESTAMP(3)
        INSERT INTO <<lines=>parts>> SELECT id, store FROM sales | the GPU does not write the format 'csv'; write Parquet, ORC or Arrow
        INSERT INTO parts /*+ OPTIONS('parquet.compression' = '<<gzip=>zstd>>') */ SELECT id, store FROM sales | the codec GZIP; choose one of SNAPPY, UNCOMPRESSED, ZSTD
        INSERT INTO parts <</*+ OPTIONS('sink.parallelism' = '2') */=>>> SELECT id, store FROM sales | sets 'sink.parallelism'; remove that option
        """)
    void takingTheAdviceEndsTheFallback(String statement, String reason) {
        assertThat(session.plan(CHANGE.matcher(statement).replaceAll("$1"))).contains(reason);
        assertThat(session.plan(CHANGE.matcher(statement).replaceAll("$2")))
                .contains("on Flink: 0.");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            textBlock =
                    """
        SELECT JSON_OBJECTAGG(store VALUE id) FROM sales | the GPU does not compute the aggregate function JSON_OBJECTAGG
        SELECT * FROM sales MATCH_RECOGNIZE (ORDER BY sold MEASURES A.id AS n PATTERN (A) DEFINE A AS id > 5) | the GPU has no MATCH_RECOGNIZE
        """)
    void aReasonUsesTheWordsOfTheQuery(String statement, String reason) {
        assertThat(session.plan(statement)).contains("stays on Flink: " + reason + "\n");
    }

    @Test
    void anApproximateCountIsNotBlamedOnCount() {
        session.set("table.gpu.disabled", "approx_count_distinct");

        assertThat(session.plan("SELECT COUNT(id), APPROX_COUNT_DISTINCT(id) FROM sales"))
                .contains("stays on Flink: APPROX_COUNT_DISTINCT is listed in")
                .doesNotContain(": COUNT");
    }

    @Test
    void fallbackFailAllowsTheSortAndExchangeThatASinkAsksFor() {
        session.set("table.gpu.fallback", "fail");

        assertThat(
                        session.plan(
                                "INSERT INTO lines /*+ OPTIONS('sink.shuffle-by-partition.enable' = 'true') */ SELECT id, store FROM sales WHERE id > 5"))
                .contains("* Sort(", "* Exchange(", "GpuCalc");
        assertThat(
                        session.plan(
                                "INSERT INTO lines SELECT MAX(id), store FROM sales GROUP BY store"))
                .contains("* Sort(", "GpuAggregate");
    }

    @Test
    void fallbackFailStillRefusesTheSortOfTheQuery() {
        session.set("table.gpu.fallback", "fail").set("table.gpu.disabled", "sort");

        assertThatThrownBy(
                        () ->
                                session.plan(
                                        "INSERT INTO lines SELECT id, store FROM sales ORDER BY id"))
                .hasMessageContaining("Sort(id, store) stays on Flink: sort is listed");
    }

    /** Counts rows. */
    public static final class Tally extends AggregateFunction<Long, long[]> {
        private static final long serialVersionUID = 1L;

        @Override
        public long[] createAccumulator() {
            return new long[1];
        }

        public void accumulate(long[] count, Integer unused) {
            count[0]++;
        }

        @Override
        public Long getValue(long[] count) {
            return count[0];
        }
    }
}
