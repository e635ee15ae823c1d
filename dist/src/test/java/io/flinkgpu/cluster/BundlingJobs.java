package io.flinkgpu.cluster;

import io.flinkgpu.handoff.ArrowHandOff;
import io.flinkgpu.handoff.BatchConsumer;
import java.util.Arrays;
import java.util.Map;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.IntVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.connector.file.sink.FileSink;
import org.apache.flink.core.fs.Path;
import org.apache.flink.formats.parquet.avro.AvroParquetWriters;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.EnvironmentSettings;
import org.apache.flink.table.api.TableEnvironment;

/** Programs for 'flink run', which bring the libraries that they use. */
final class BundlingJobs {
    private BundlingJobs() {}

    /** A record for Avro's reflection. */
    public static final class Item {
        public long n;
    }

    /** Writes Parquet through Avro into the given folder, and sums it in SQL. */
    public static final class AvroParquet {
        public static void main(String[] arguments) throws Exception {
            StreamExecutionEnvironment job = StreamExecutionEnvironment.getExecutionEnvironment();
            job.setRuntimeMode(RuntimeExecutionMode.BATCH)
                    .fromSequence(1, 10)
                    .map(AvroParquet::item)
                    .sinkTo(
                            FileSink.forBulkFormat(
                                            new Path(arguments[0]),
                                            AvroParquetWriters.forReflectRecord(Item.class))
                                    .build());
            job.execute();
            TableEnvironment session = TableEnvironment.create(EnvironmentSettings.inBatchMode());
            session.executeSql(
                    "CREATE TABLE t (n BIGINT) WITH ('connector' = 'filesystem', 'format' = 'parquet', 'path' = '%s')"
                            .formatted(arguments[0]));
            session.executeSql("EXPLAIN SELECT SUM(n) FROM t").print();
            session.executeSql("SELECT SUM(n) FROM t").print();
        }

        private static Item item(long n) {
            Item item = new Item();
            item.n = n;
            return item;
        }
    }

    /** Fills an Arrow vector in a task, and takes a query's result as Arrow's vectors. */
    public static final class Arrow {
        public static void main(String[] arguments) throws Exception {
            StreamExecutionEnvironment job = StreamExecutionEnvironment.getExecutionEnvironment();
            job.fromData(7).map(Arrow::throughAVector).print();
            job.execute();
            TableEnvironment session = TableEnvironment.create(EnvironmentSettings.inBatchMode());
            ArrowHandOff.execute(
                            session.sqlQuery(
                                    "SELECT n, s FROM (VALUES (2, 'b'), (1, 'a')) AS t (n, s) ORDER BY n"),
                            new Printer())
                    .await();
        }

        private static String throughAVector(int n) {
            try (BufferAllocator allocator = new RootAllocator();
                    IntVector vector = new IntVector("n", allocator)) {
                vector.setSafe(0, n);
                vector.setValueCount(1);
                return "vector " + vector;
            }
        }
    }

    private static final class Printer implements BatchConsumer<VectorSchemaRoot> {
        private static final long serialVersionUID = 1L;

        @Override
        public void accept(VectorSchemaRoot batch) {
            System.out.println("batch " + batch.getFieldVectors());
        }
    }

    /**
     * The arguments are one KEY=VALUE for a batch session, and statements whose results it prints.
     */
    public static final class Sql {
        public static void main(String[] arguments) throws Exception {
            String[] option = arguments[0].split("=");
            TableEnvironment session =
                    TableEnvironment.create(
                            EnvironmentSettings.newInstance()
                                    .inBatchMode()
                                    .withConfiguration(
                                            Configuration.fromMap(Map.of(option[0], option[1])))
                                    .build());
            for (String statement : Arrays.copyOfRange(arguments, 1, arguments.length)) {
                session.executeSql(statement).print();
            }
        }
    }
}
