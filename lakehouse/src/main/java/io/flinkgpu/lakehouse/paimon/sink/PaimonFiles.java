package io.flinkgpu.lakehouse.paimon.sink;

import io.flinkgpu.lakehouse.sink.FloatBounds;
import io.flinkgpu.lakehouse.sink.PartitionNumbers;
import io.flinkgpu.lakehouse.sink.TaskFiles;
import io.flinkgpu.runtime.step.StepContext;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.flink.table.data.RowData;
import org.apache.paimon.CoreOptions;
import org.apache.paimon.data.BinaryRow;
import org.apache.paimon.disk.IOManager;
import org.apache.paimon.flink.FlinkRowWrapper;
import org.apache.paimon.flink.sink.Committable;
import org.apache.paimon.format.FileFormat;
import org.apache.paimon.format.SimpleColStats;
import org.apache.paimon.format.SimpleStatsExtractor;
import org.apache.paimon.fs.Path;
import org.apache.paimon.io.CompactIncrement;
import org.apache.paimon.io.DataFileMeta;
import org.apache.paimon.io.DataFilePathFactory;
import org.apache.paimon.io.DataIncrement;
import org.apache.paimon.manifest.FileSource;
import org.apache.paimon.shade.org.apache.parquet.format.Util;
import org.apache.paimon.shade.org.apache.parquet.format.converter.ParquetMetadataConverter;
import org.apache.paimon.shade.org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.paimon.shade.org.apache.parquet.hadoop.metadata.ParquetMetadata;
import org.apache.paimon.stats.SimpleStats;
import org.apache.paimon.stats.SimpleStatsConverter;
import org.apache.paimon.table.BucketMode;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.sink.CommitMessage;
import org.apache.paimon.table.sink.CommitMessageImpl;
import org.apache.paimon.table.sink.TableWriteImpl;
import org.apache.paimon.types.DataTypeFamily;
import org.apache.paimon.utils.FileStorePathFactory;
import org.apache.paimon.utils.Pair;
import org.apache.paimon.utils.StatsCollectorFactories;
import org.apache.paimon.utils.UriReaderFactory;

/** The data files that one attempt at a task adds to a Paimon append table. */
final class PaimonFiles implements TaskFiles<Committable> {
    /** The checkpoint under which the committer takes the files of a bounded input. */
    private static final long END_OF_INPUT = Long.MAX_VALUE;

    private final FileStoreTable table;
    private final IOManager spillFiles;
    private final TableWriteImpl<?> rowWriter;
    private final UriReaderFactory blobs = new UriReaderFactory(null);
    private final FileStorePathFactory locations;
    private final SimpleStatsExtractor statistics;
    private final SimpleStatsConverter manifestForm;
    private final PartitionNumbers<BinaryRow> partitions = new PartitionNumbers<>(BinaryRow::copy);
    private final List<Path> created = new ArrayList<>();
    private final Map<BinaryRow, List<DataFileMeta>> completed = new LinkedHashMap<>();

    record Factory(FileStoreTable table, String commitUser)
            implements TaskFiles.Factory<Committable> {
        @Override
        public TaskFiles<Committable> open(StepContext context) {
            return new PaimonFiles(table, commitUser, context);
        }
    }

    private PaimonFiles(FileStoreTable table, String commitUser, StepContext context) {
        CoreOptions options = table.coreOptions();
        this.table = table;
        this.spillFiles =
                IOManager.create(context.environment().getTaskManagerInfo().getTmpDirectories());
        // This also checks that the user may insert into the table.
        this.rowWriter =
                table.newWrite(
                                commitUser,
                                context.runtimeContext().getTaskInfo().getIndexOfThisSubtask())
                        .withIOManager(spillFiles);
        this.locations = table.store().pathFactory();
        this.statistics =
                FileFormat.fileFormat(options)
                        .createStatsExtractor(
                                table.rowType(),
                                new StatsCollectorFactories(options)
                                        .statsCollectors(table.rowType().getFieldNames()))
                        .orElseThrow();
        this.manifestForm = new SimpleStatsConverter(table.rowType(), options.statsDenseStore());
        if (table.partitionKeys().isEmpty()) {
            partitions.numberOf(BinaryRow.EMPTY_ROW);
        }
    }

    @Override
    public int partitionOf(RowData row) {
        return partitions.numberOf(rowWriter.getPartition(wrap(row)));
    }

    private FlinkRowWrapper wrap(RowData row) {
        return FlinkRowWrapper.fromUriReaderFactory(row, blobs, false, false, Set.of());
    }

    @Override
    public NewFile create(int partition) throws IOException {
        BinaryRow values = partitions.key(partition);
        DataFilePathFactory folder =
                locations.createDataFilePathFactory(values, BucketMode.UNAWARE_BUCKET);
        Path path = folder.newPath();
        OutputStream stream = table.fileIO().newOutputStream(path, false);
        created.add(path);
        return new NewFile() {
            @Override
            public OutputStream stream() {
                return stream;
            }

            @Override
            public void complete(long bytes, byte[] footer) throws IOException {
                add(values, describe(path, folder.isExternalPath(), bytes, footer));
            }
        };
    }

    private DataFileMeta describe(Path path, boolean external, long bytes, byte[] footerBytes)
            throws IOException {
        ParquetMetadata footer =
                new ParquetMetadataConverter()
                        .fromParquetMetadata(
                                Util.readFileMetaData(new ByteArrayInputStream(footerBytes)));
        long rows = footer.getBlocks().stream().mapToLong(BlockMetaData::getRowCount).sum();
        SimpleColStats[] known = statistics.extract(table.fileIO(), path, bytes, footer);
        for (int i = 0; i < known.length; i++) {
            if (table.rowType().getTypeAt(i).is(DataTypeFamily.APPROXIMATE_NUMERIC)) {
                known[i] = exactOrNone(known[i], rows);
            }
        }
        Pair<List<String>, SimpleStats> columns = manifestForm.toBinary(known);
        return DataFileMeta.forAppend(
                path.getName(),
                bytes,
                rows,
                columns.getRight(),
                0,
                0,
                table.schema().id(),
                List.of(),
                null,
                FileSource.APPEND,
                columns.getLeft(),
                external ? path.toString() : null,
                null,
                null);
    }

    /**
     * Paimon answers MIN and MAX from the bounds of floats, and takes a column that has statistics
     * but no bounds for one without values.
     */
    private static SimpleColStats exactOrNone(SimpleColStats floats, long rows) {
        if (floats.min() == null) {
            return Long.valueOf(rows).equals(floats.nullCount()) ? floats : SimpleColStats.NONE;
        }
        return new SimpleColStats(
                FloatBounds.least(floats.min()), floats.max(), floats.nullCount());
    }

    /** Readers take a partition's files in the order of their rows' sequence numbers. */
    private void add(BinaryRow partition, DataFileMeta file) {
        List<DataFileMeta> files = completed.computeIfAbsent(partition, key -> new ArrayList<>());
        long first = files.isEmpty() ? 0 : files.get(files.size() - 1).maxSequenceNumber() + 1;
        files.add(file.assignSequenceNumber(first, first + file.rowCount() - 1));
    }

    @Override
    public void write(RowData row) throws Exception {
        rowWriter.write(wrap(row));
    }

    @Override
    public List<Committable> complete() throws Exception {
        try (spillFiles;
                rowWriter) {
            for (CommitMessage message : rowWriter.prepareCommit(true, END_OF_INPUT)) {
                ((CommitMessageImpl) message)
                        .newFilesIncrement()
                        .newFiles()
                        .forEach(file -> add(message.partition(), file));
            }
        }
        return completed.entrySet().stream()
                .map(
                        partition ->
                                new CommitMessageImpl(
                                        partition.getKey(),
                                        BucketMode.UNAWARE_BUCKET,
                                        table.coreOptions().bucket(),
                                        new DataIncrement(
                                                partition.getValue(), List.of(), List.of()),
                                        CompactIncrement.emptyIncrement()))
                .map(message -> new Committable(END_OF_INPUT, message))
                .toList();
    }

    @Override
    public void abort() throws Exception {
        try (spillFiles;
                rowWriter) {
            created.forEach(table.fileIO()::deleteQuietly);
        }
    }
}
