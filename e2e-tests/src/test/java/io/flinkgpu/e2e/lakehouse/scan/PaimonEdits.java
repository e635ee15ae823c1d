package io.flinkgpu.e2e.lakehouse.scan;

import java.util.List;
import java.util.Map;
import org.apache.flink.util.function.ThrowingConsumer;
import org.apache.paimon.data.BinaryString;
import org.apache.paimon.data.GenericRow;
import org.apache.paimon.disk.IOManager;
import org.apache.paimon.fs.Path;
import org.apache.paimon.fs.local.LocalFileIO;
import org.apache.paimon.manifest.BucketEntry;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.FileStoreTableFactory;
import org.apache.paimon.table.sink.BatchTableCommit;
import org.apache.paimon.table.sink.BatchTableWrite;
import org.apache.paimon.table.sink.CommitMessage;
import org.apache.paimon.types.RowKind;

/** Changes a Paimon table with Paimon's own library, which is quicker than a job. */
final class PaimonEdits {
    private final Lake lake;
    private final Path location;

    PaimonEdits(Lake lake, String name) {
        this.lake = lake;
        this.location = new Path(lake.warehouse().resolve("db.db").resolve(name).toUri());
    }

    FileStoreTable table() {
        return FileStoreTableFactory.create(LocalFileIO.create(), location);
    }

    /**
     * @param rows by the names of their columns; any other column is NULL
     */
    void write(RowKind kind, List<Map<String, Object>> rows) throws Exception {
        commit(prepare(kind, rows));
    }

    /** Writes files that the table does not have until they are committed. */
    List<CommitMessage> prepare(RowKind kind, List<Map<String, Object>> rows) throws Exception {
        List<String> columns = table().rowType().getFieldNames();
        return prepare(
                write -> {
                    for (Map<String, Object> row : rows) {
                        write.write(
                                GenericRow.ofKind(
                                        kind,
                                        columns.stream()
                                                .map(row::get)
                                                .map(
                                                        value ->
                                                                value instanceof String text
                                                                        ? BinaryString.fromString(
                                                                                text)
                                                                        : value)
                                                .toArray()));
                    }
                });
    }

    void compact() throws Exception {
        commit(
                prepare(
                        write -> {
                            for (BucketEntry bucket : table().newSnapshotReader().bucketEntries()) {
                                write.compact(bucket.partition(), bucket.bucket(), true);
                            }
                        }));
    }

    private List<CommitMessage> prepare(ThrowingConsumer<BatchTableWrite, Exception> work)
            throws Exception {
        try (IOManager spilling = IOManager.create(lake.warehouse().resolve("spill").toString());
                BatchTableWrite write = table().newBatchWriteBuilder().newWrite()) {
            write.withIOManager(spilling);
            work.accept(write);
            return write.prepareCommit();
        }
    }

    void commit(List<CommitMessage> files) throws Exception {
        try (BatchTableCommit commit = table().newBatchWriteBuilder().newCommit()) {
            commit.commit(files);
        }
    }
}
