package io.flinkgpu.formats.scan;

import io.flinkgpu.formats.fallback.FlinkFormatScan;
import io.flinkgpu.formats.files.DataFile;
import io.flinkgpu.formats.table.FileTable;
import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.batch.Scope;
import io.flinkgpu.runtime.engine.Engine;
import io.flinkgpu.runtime.testing.TestBatches;
import io.flinkgpu.runtime.testing.TestContext;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.apache.flink.api.common.serialization.BulkWriter;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.connector.file.src.FileSourceSplit;
import org.apache.flink.connector.file.src.reader.BulkFormat;
import org.apache.flink.connector.file.table.factories.BulkWriterFormatFactory;
import org.apache.flink.core.fs.local.LocalDataOutputStream;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.factories.FactoryUtil;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.VarCharType;
import org.apache.flink.table.types.logical.utils.LogicalTypeParser;

/**
 * Declares, writes and reads tables without a planner. Options are written {@code key=value},
 * without the format's prefix.
 */
public final class TestTables {
    private TestTables() {}

    /** From a list such as {@code a INT, b STRING}. */
    public static RowType rowType(String declaration) {
        return (RowType)
                LogicalTypeParser.parse(
                        "ROW<" + declaration + ">", TestTables.class.getClassLoader());
    }

    public static Configuration options(String format, String... options) {
        Configuration all = Configuration.fromMap(Map.of("format", format));
        Arrays.stream(options)
                .map(option -> option.split("=", 2))
                .forEach(option -> all.setString(format + "." + option[0], option[1]));
        return all;
    }

    /** A scan of the named columns, and then of the file's name. */
    public static FlinkFormatScan scan(
            Path path, RowType type, List<String> read, Configuration options) {
        List<ScanColumn> columns = new ArrayList<>();
        read.forEach(
                name ->
                        columns.add(
                                new ScanColumn(
                                        name,
                                        type.getTypeAt(type.getFieldIndex(name)),
                                        ScanColumn.Origin.FILE)));
        columns.add(
                new ScanColumn("file.name", VarCharType.STRING_TYPE, ScanColumn.Origin.METADATA));
        return FlinkFormatScan.of(
                FileTable.of(new org.apache.flink.core.fs.Path(path.toUri())),
                columns,
                type,
                read,
                options,
                TestTables.class.getClassLoader());
    }

    /** The oracle: what Flink's format makes of each whole file. */
    public static List<List<Object>> stockRows(FlinkFormatScan scan) throws IOException {
        return stockRows(scan, TestBatches.fromFlink(scan.storedTypes()));
    }

    public static List<List<Object>> stockRows(
            FlinkFormatScan scan, Function<RowData, List<Object>> convert) throws IOException {
        List<List<Object>> rows = new ArrayList<>();
        for (DataFile file : scan.table().list()) {
            try (BulkFormat.Reader<RowData> reader =
                    scan.format()
                            .createReader(
                                    new Configuration(),
                                    new FileSourceSplit(
                                            "0",
                                            file.path(),
                                            0,
                                            file.length(),
                                            0,
                                            file.length()))) {
                for (var batch = reader.readBatch(); batch != null; batch = reader.readBatch()) {
                    for (var record = batch.next(); record != null; record = batch.next()) {
                        List<Object> row = new ArrayList<>(convert.apply(record.getRecord()));
                        row.add(file.path().getName());
                        rows.add(row);
                    }
                    batch.releaseBatch();
                }
            }
        }
        return rows;
    }

    /** Reads all parts as one split. */
    public static List<List<Object>> read(
            FileScan scan, FileScan.Reader reader, TestContext context) {
        return read(scan, reader, context, TestBatches::rows);
    }

    static List<List<Object>> read(
            FileScan scan,
            FileScan.Reader reader,
            TestContext context,
            BiFunction<Engine, Batch, List<List<Object>>> convert) {
        try (Scope scope = new Scope()) {
            scope.own(reader);
            List<FilePart> parts = scan.listParts();
            scope.transfer();
            return read(parts, reader, context, convert);
        }
    }

    /** Reads the parts as one split, and closes the reader. */
    public static List<List<Object>> read(
            List<FilePart> parts,
            FileScan.Reader reader,
            TestContext context,
            BiFunction<Engine, Batch, List<List<Object>>> convert) {
        List<List<Object>> rows = new ArrayList<>();
        try (reader;
                Scope scope = new Scope()) {
            List<BatchReader> all = reader.plan(new ScanSplit(0, parts));
            all.forEach(scope::own);
            for (BatchReader work : all) {
                work.readAhead();
                for (Batch next = work.next(); next != null; next = work.next()) {
                    try (Batch batch = next) {
                        rows.addAll(
                                context.memory()
                                        .retry(() -> convert.apply(context.engine(), batch)));
                    }
                }
            }
        }
        return rows;
    }

    /**
     * The rows as sorted text, which tells -0.0 from 0.0, and NULL from its name. Half a surrogate
     * pair becomes a question mark, as in any row that Flink serializes.
     */
    public static List<String> comparable(List<List<Object>> rows) {
        return rows.stream()
                .map(
                        row ->
                                Arrays.deepToString(
                                        row.stream()
                                                .map(
                                                        value ->
                                                                value instanceof String text
                                                                        ? "'"
                                                                                + new String(
                                                                                        text
                                                                                                .getBytes(
                                                                                                        StandardCharsets
                                                                                                                .UTF_8),
                                                                                        StandardCharsets
                                                                                                .UTF_8)
                                                                                + "'"
                                                                        : value)
                                                .toArray()))
                .sorted()
                .toList();
    }

    /** Writes a file with Flink's writer. */
    public static void write(
            Path file, RowType type, Configuration options, List<List<Object>> rows)
            throws IOException {
        writeInternal(
                file,
                type,
                options,
                rows.stream().map(TestBatches.toFlink(type.getChildren())).toList());
    }

    public static void writeInternal(
            Path file, RowType type, Configuration options, List<RowData> rows) throws IOException {
        try (LocalDataOutputStream out = new LocalDataOutputStream(file.toFile())) {
            BulkWriter<RowData> writer =
                    FactoryUtil.discoverFactory(
                                    TestTables.class.getClassLoader(),
                                    BulkWriterFormatFactory.class,
                                    options.get(FactoryUtil.FORMAT))
                            .createEncodingFormat(null, FlinkFormatScan.formatOptions(options))
                            .createRuntimeEncoder(null, DataTypes.of(type))
                            .create(out);
            for (RowData row : rows) {
                writer.addElement(row);
            }
            writer.finish();
        }
    }
}
