package io.flinkgpu.formats.fallback;

import io.flinkgpu.formats.files.DataFile;
import io.flinkgpu.formats.scan.BatchReader;
import io.flinkgpu.formats.scan.ConstantColumns;
import io.flinkgpu.formats.scan.ScanColumn;
import io.flinkgpu.formats.scan.ScanTable;
import io.flinkgpu.runtime.expression.Expression.Literal;
import io.flinkgpu.runtime.step.StepContext;
import java.io.IOException;
import java.io.InputStream;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import org.apache.flink.annotation.Internal;
import org.apache.flink.api.common.serialization.DeserializationSchema;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.DelegatingConfiguration;
import org.apache.flink.connector.file.src.FileSourceSplit;
import org.apache.flink.connector.file.src.reader.BulkFormat;
import org.apache.flink.connector.file.table.factories.BulkReaderFormatFactory;
import org.apache.flink.core.fs.Path;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.connector.format.DecodingFormat;
import org.apache.flink.table.connector.format.ProjectableDecodingFormat;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.factories.DeserializationFormatFactory;
import org.apache.flink.table.factories.FactoryUtil;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.util.function.SupplierWithException;

/**
 * Describes a scan of CSV, JSON or ORC files, and reads them with Flink's own format. Its rows are
 * the ones that a scan must give, and it reads whatever the GPU cannot decode exactly.
 *
 * @param columns the columns of the batches, possibly none
 * @param fileType the table's columns that are no partition keys
 * @param parsed those of them that Flink's plan reads, and so may fail on; a superset of the stored
 *     {@code columns}
 * @param format gives rows of the parsed columns
 */
@Internal
public record FlinkFormatScan(
        ScanTable table,
        List<ScanColumn> columns,
        RowType fileType,
        List<String> parsed,
        BulkFormat<RowData, FileSourceSplit> format)
        implements Serializable {

    /** Finds the format as Flink's filesystem connector does, from the table's options. */
    @SuppressWarnings("unchecked") // A format's factory does not show that it can project.
    public static FlinkFormatScan of(
            ScanTable table,
            List<ScanColumn> columns,
            RowType fileType,
            List<String> parsed,
            Configuration tableOptions,
            ClassLoader loader) {
        String name = tableOptions.get(FactoryUtil.FORMAT);
        DecodingFormat<?> decoding =
                name.equals("json")
                        ? FactoryUtil.discoverFactory(
                                        loader, DeserializationFormatFactory.class, name)
                                .createDecodingFormat(null, formatOptions(tableOptions))
                        : FactoryUtil.discoverFactory(loader, BulkReaderFormatFactory.class, name)
                                .createDecodingFormat(null, formatOptions(tableOptions));
        int[][] projection =
                parsed.stream()
                        .map(column -> new int[] {fileType.getFieldIndex(column)})
                        .toArray(int[][]::new);
        Object reader =
                ((ProjectableDecodingFormat<?>) decoding)
                        .createRuntimeDecoder(
                                new InternalTypes(), DataTypes.of(fileType), projection);
        return new FlinkFormatScan(
                table,
                columns,
                fileType,
                parsed,
                reader instanceof DeserializationSchema<?> lines
                        ? new LineFormat((DeserializationSchema<RowData>) lines)
                        : (BulkFormat<RowData, FileSourceSplit>) reader);
    }

    /** The options of a table's format, without their prefix. */
    public static Configuration formatOptions(Configuration tableOptions) {
        return Configuration.fromMap(
                new DelegatingConfiguration(
                                tableOptions, tableOptions.get(FactoryUtil.FORMAT) + ".")
                        .toMap());
    }

    /** The columns of the batches that come from the files. */
    public List<ScanColumn> stored() {
        return columns.stream()
                .filter(column -> column.origin() == ScanColumn.Origin.FILE)
                .toList();
    }

    public List<LogicalType> storedTypes() {
        return stored().stream().map(ScanColumn::type).toList();
    }

    /** The names and types of the parsed columns. */
    public List<RowType.RowField> parsedFields() {
        return parsed.stream()
                .map(name -> fileType.getFields().get(fileType.getFieldIndex(name)))
                .toList();
    }

    /** For each stored column, its position among the parsed ones. */
    public int[] storedAmongParsed() {
        return stored().stream().mapToInt(column -> parsed.indexOf(column.name())).toArray();
    }

    /** The values of the other columns, by their position in a batch. */
    public Map<Integer, Literal> constants(DataFile file) {
        return ConstantColumns.valuesOf(table, file, columns);
    }

    /** The rows of one of Flink's splits. */
    public BatchReader read(StepContext context, DataFile file, long offset, long length) {
        return read(
                context,
                new FlinkRowReader(this, file, offset, scope -> open(file.path(), offset, length)));
    }

    /** Takes over the rows. */
    public BatchReader read(StepContext context, FlinkRowReader rows) {
        return new FlinkBatchReader(context, this, rows);
    }

    /**
     * For a text format: the rows in a part of a file, read as if that were all of it.
     *
     * @param start where the part starts, for messages
     * @param text opens the part, which is not compressed
     */
    public FlinkRowReader parse(
            DataFile file, long start, SupplierWithException<InputStream, IOException> text) {
        return new FlinkRowReader(
                this,
                file,
                start,
                scope ->
                        format instanceof LineFormat lines
                                ? lines.createReader(scope.own(text.get()))
                                : open(new StreamPath(scope.own(text.get())), 0, 0));
    }

    private BulkFormat.Reader<RowData> open(Path path, long offset, long length)
            throws IOException {
        return format.createReader(
                new Configuration(),
                new FileSourceSplit("0", path, offset, length, 0, offset + length));
    }

    private static final class InternalTypes implements DynamicTableSource.Context {
        @Override
        public <T> TypeInformation<T> createTypeInformation(DataType type) {
            return createTypeInformation(type.getLogicalType());
        }

        @Override
        public <T> TypeInformation<T> createTypeInformation(LogicalType type) {
            return InternalTypeInfo.of(type);
        }

        @Override
        public DynamicTableSource.DataStructureConverter createDataStructureConverter(
                DataType type) {
            throw new UnsupportedOperationException("File formats give internal data structures");
        }
    }
}
