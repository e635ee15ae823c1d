package io.flinkgpu.lakehouse.iceberg.scan;

import io.flinkgpu.formats.files.DataFile;
import io.flinkgpu.formats.scan.DeclinedException;
import io.flinkgpu.formats.scan.SchemaField;
import io.flinkgpu.lakehouse.scan.ConnectorStream;
import io.flinkgpu.lakehouse.scan.TableFile;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.LongConsumer;
import org.apache.flink.core.fs.Path;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.util.CloseableIterator;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Schema;
import org.apache.iceberg.data.BaseDeleteLoader;
import org.apache.iceberg.flink.data.RowDataUtil;
import org.apache.iceberg.formats.FormatModelRegistry;
import org.apache.iceberg.hadoop.HadoopFileIO;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.ResolvingFileIO;
import org.apache.iceberg.io.SeekableInputStream;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.PartitionUtil;
import org.jspecify.annotations.Nullable;

/**
 * A file of an Iceberg table. This class itself stands for a file of equality deletes, and a
 * subclass adds what a data file needs.
 */
sealed class IcebergFile implements TableFile {
    private final IcebergScan scan;
    private final ContentFile<?> file;
    private final DataFile source;

    IcebergFile(IcebergScan scan, ContentFile<?> file) {
        this.scan = scan;
        this.file = file;
        Path path = new Path(file.location());
        this.source =
                isLocal(path)
                        ? new DataFile(path, file.fileSizeInBytes(), 0)
                        : ConnectorStream.fileOpenedBy(
                                path,
                                file.fileSizeInBytes(),
                                () -> {
                                    SeekableInputStream bytes = input(file).newStream();
                                    return new ConnectorStream(bytes, bytes::seek);
                                });
    }

    /** Hadoop's settings decide where a path without a scheme leads. */
    private boolean isLocal(Path path) {
        return "file".equals(path.toUri().getScheme())
                && (scan.io().getClass() == HadoopFileIO.class
                        || scan.io().getClass() == ResolvingFileIO.class);
    }

    final InputFile input(ContentFile<?> content) {
        return scan.io().newInputFile(content.location(), content.fileSizeInBytes());
    }

    @Override
    public DataFile source() {
        return source;
    }

    @Override
    public String format() {
        return file.format().name().toLowerCase(Locale.ROOT);
    }

    @Override
    public long rowCount() {
        return file.recordCount();
    }

    @Override
    public Map<Integer, @Nullable Object> constants() {
        return Collections.emptyMap();
    }

    @Override
    public @Nullable Object defaultValue(int fieldId) {
        Types.NestedField field = scan.field(fieldId);
        if (field.isRequired() && field.initialDefault() == null) {
            throw new DeclinedException("it lacks the required field " + field.name(), null);
        }
        return RowDataUtil.convertConstant(field.type(), field.initialDefault());
    }

    @Override
    public void forEachDeletedRow(LongConsumer action) {}

    @Override
    public CloseableIterator<RowData> readStripes(List<SchemaField> columns, Stripes stripes) {
        CloseableIterable<RowData> rows =
                FormatModelRegistry.<RowData, RowType>readBuilder(
                                FileFormat.ORC, RowData.class, input(file))
                        .project(
                                new Schema(
                                        columns.stream()
                                                .map(
                                                        column ->
                                                                scan.field(
                                                                        Objects.requireNonNull(
                                                                                column.id())))
                                                .toList()))
                        .idToConstant(constants())
                        .split(stripes.offset(), stripes.length())
                        .build();
        return CloseableIterator.adapterForIterator(rows.iterator(), rows);
    }

    /** A range of a data file. */
    static final class Data extends IcebergFile {
        private final FileScanTask task;

        Data(IcebergScan scan, FileScanTask task) {
            super(scan, task.file());
            this.task = task;
        }

        FileScanTask task() {
            return task;
        }

        @Override
        public long rowCount() {
            return task.estimatedRowsCount();
        }

        @Override
        public long start() {
            return task.start();
        }

        @Override
        public long length() {
            return task.length();
        }

        @Override
        public Map<Integer, @Nullable Object> constants() {
            return Collections.unmodifiableMap(
                    PartitionUtil.constantsMap(task, RowDataUtil::convertConstant));
        }

        /** Iceberg reads both files of positions and deletion vectors. */
        @Override
        public void forEachDeletedRow(LongConsumer action) {
            List<DeleteFile> positions =
                    task.deletes().stream()
                            .filter(deletes -> deletes.content() == FileContent.POSITION_DELETES)
                            .toList();
            if (!positions.isEmpty()) {
                new BaseDeleteLoader(this::input)
                        .loadPositionDeletes(positions, task.file().location())
                        .forEach(action);
            }
        }
    }
}
