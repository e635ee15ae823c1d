package io.flinkgpu.formats.parquet;

import io.flinkgpu.formats.parquet.pruning.RowGroupFilter;
import io.flinkgpu.formats.scan.ScanColumn;
import io.flinkgpu.formats.table.FileTable;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.time.temporal.JulianFields;
import java.util.List;
import java.util.Random;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.utils.LogicalTypeParser;
import org.apache.parquet.column.ParquetProperties.WriterVersion;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.Util;
import org.apache.parquet.hadoop.ParquetFileWriter;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.io.LocalOutputFile;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;
import org.apache.parquet.schema.Type;

/** Writes Parquet files with parquet-java, by default in row groups of 100 rows. */
public final class Fixture {
    public static final int GROUP_ROWS = 100;

    private final MessageType schema;
    private CompressionCodecName codec = CompressionCodecName.SNAPPY;
    private WriterVersion version = WriterVersion.PARQUET_1_0;
    private boolean inPages;
    private int pageRows = 30;
    private int pageBytes = 8 << 20;
    private boolean checksums = true;
    private int bloomFilterBytes;
    private int dictionaryBytes = 1 << 20;

    /**
     * @param fields in Parquet's schema language, each ending with a semicolon
     */
    public Fixture(String fields) {
        schema = MessageTypeParser.parseMessageType("message fixture {" + fields + "}");
    }

    public Fixture codec(CompressionCodecName value) {
        codec = value;
        return this;
    }

    /** Writes one row group, in pages of 30 rows. */
    public Fixture inPages() {
        return inPages(pageRows);
    }

    public Fixture inPages(int rows) {
        inPages = true;
        pageRows = rows;
        return this;
    }

    /** Pages also end at about this size, so those of two columns hold different rows. */
    Fixture pageBytes(int value) {
        pageBytes = value;
        return this;
    }

    Fixture checksums(boolean value) {
        checksums = value;
        return this;
    }

    public Fixture secondVersion() {
        version = WriterVersion.PARQUET_2_0;
        return this;
    }

    /** A column goes on without a dictionary once it is this large; 0 means from the start. */
    public Fixture dictionaryBytes(int value) {
        dictionaryBytes = value;
        return this;
    }

    /** Gives every column a Bloom filter of this size, and no dictionary. */
    public Fixture bloomFilterBytes(int value) {
        bloomFilterBytes = value;
        return dictionaryBytes(0);
    }

    public Path write(Path file, int rows, IntFunction<List<?>> values) throws IOException {
        return writeGroups(file, rows, row -> group(values.apply(row)));
    }

    /**
     * Writes seeded values of any schema, with the row's number in a field named {@code id}. Only
     * optional, repeated and primitive fields draw numbers, so two layouts of one type get the same
     * values.
     */
    Path writeRandom(Path file, int rows, int longestString) throws IOException {
        Random random = new Random(rows);
        return writeGroups(
                file, rows, row -> fill(new SimpleGroup(schema), row, longestString, random));
    }

    private static Group fill(Group group, int row, int longestString, Random random) {
        for (Type field : group.getType().getFields()) {
            String name = field.getName();
            int count =
                    switch (field.getRepetition()) {
                        case REQUIRED -> 1;
                        case OPTIONAL -> Math.min(1, random.nextInt(5));
                        case REPEATED -> random.nextInt(4);
                    };
            for (int i = 0; i < count; i++) {
                if (!field.isPrimitive()) {
                    fill(group.addGroup(name), row, longestString, random);
                    continue;
                }
                switch (field.asPrimitiveType().getPrimitiveTypeName()) {
                    case INT32 -> group.add(name, name.equals("id") ? row : random.nextInt(1000));
                    case INT64 -> group.add(name, random.nextLong(1L << 40));
                    case INT96 ->
                            group.add(
                                    name,
                                    Binary.fromConstantByteArray(
                                            int96(
                                                    LocalDateTime.of(
                                                                    random.nextInt(1600, 2400),
                                                                    1,
                                                                    1,
                                                                    0,
                                                                    0)
                                                            .plusNanos(random.nextLong(1L << 55))
                                                            .toString())));
                    case BOOLEAN -> group.add(name, random.nextBoolean());
                    case DOUBLE -> group.add(name, random.nextDouble());
                    default -> group.add(name, "x".repeat(random.nextInt(longestString)) + i);
                }
            }
        }
        return group;
    }

    private Path writeGroups(Path file, int rows, IntFunction<Group> groups) throws IOException {
        Files.createDirectories(file.getParent());
        try (ParquetWriter<Group> writer =
                ExampleParquetWriter.builder(new LocalOutputFile(file))
                        .withConf(new org.apache.hadoop.conf.Configuration(false))
                        .withType(schema)
                        .withWriteMode(ParquetFileWriter.Mode.OVERWRITE)
                        .withCompressionCodec(codec)
                        .withWriterVersion(version)
                        .withDictionaryEncoding(dictionaryBytes > 0)
                        .withDictionaryPageSize(Math.max(1, dictionaryBytes))
                        .withRowGroupSize(inPages ? 1L << 30 : 1L)
                        .withBloomFilterEnabled(bloomFilterBytes > 0)
                        .withMaxBloomFilterBytes(bloomFilterBytes)
                        .withPageSize(pageBytes)
                        .withPageRowCountLimit(pageRows)
                        .withPageWriteChecksumEnabled(checksums)
                        .withMinRowCountForPageSizeCheck(inPages ? 1 : GROUP_ROWS)
                        .withMaxRowCountForPageSizeCheck(GROUP_ROWS)
                        .build()) {
            for (int row = 0; row < rows; row++) {
                writer.write(groups.apply(row));
            }
        }
        return file;
    }

    private Group group(List<?> values) {
        Group group = new SimpleGroup(schema);
        for (int field = 0; field < values.size(); field++) {
            Object value = values.get(field);
            if (value instanceof Integer number) {
                group.add(field, number);
            } else if (value instanceof Long number) {
                group.add(field, number);
            } else if (value instanceof Float number) {
                group.add(field, number);
            } else if (value instanceof Double number) {
                group.add(field, number);
            } else if (value instanceof Boolean flag) {
                group.add(field, flag);
            } else if (value instanceof String text) {
                group.add(field, text);
            } else if (value instanceof byte[] bytes) {
                group.add(field, Binary.fromConstantByteArray(bytes));
            } else if (value != null) {
                throw new IllegalArgumentException("No Parquet type for " + value.getClass());
            }
        }
        return group;
    }

    /** Changes what a file says of itself. */
    public static void editFooter(Path file, Consumer<FileMetaData> edit) throws IOException {
        ByteBuffer bytes = ByteBuffer.wrap(Files.readAllBytes(file)).order(ByteOrder.LITTLE_ENDIAN);
        int tail = bytes.capacity() - 8;
        int start = tail - bytes.getInt(tail);
        FileMetaData footer =
                Util.readFileMetaData(new ByteArrayInputStream(bytes.array(), start, tail - start));
        edit.accept(footer);
        ByteArrayOutputStream edited = new ByteArrayOutputStream();
        edited.write(bytes.array(), 0, start);
        Util.writeFileMetaData(footer, edited);
        edited.write(bytes.putInt(tail, edited.size() - start).array(), tail, 8);
        Files.write(file, edited.toByteArray());
    }

    /** An unscaled decimal as big-endian bytes of a fixed length. */
    public static byte[] fixed(BigInteger value, int length) {
        byte[] bytes = new byte[length];
        for (int i = 0; i < length; i++) {
            bytes[length - 1 - i] = value.shiftRight(i * Byte.SIZE).byteValue();
        }
        return bytes;
    }

    public static byte[] fixed(long value, int length) {
        return fixed(BigInteger.valueOf(value), length);
    }

    public static byte[] int96(String dateTime) {
        LocalDateTime value = LocalDateTime.parse(dateTime);
        return ByteBuffer.allocate(12)
                .order(ByteOrder.LITTLE_ENDIAN)
                .putLong(value.toLocalTime().toNanoOfDay())
                .putInt((int) value.getLong(JulianFields.JULIAN_DAY))
                .array();
    }

    /** Columns of files, from a list such as {@code a INT, b STRING}. */
    public static List<ScanColumn> columns(String declaration) {
        RowType type =
                (RowType)
                        LogicalTypeParser.parse(
                                "ROW<" + declaration + ">", Fixture.class.getClassLoader());
        return type.getFields().stream()
                .map(
                        field ->
                                new ScanColumn(
                                        field.getName(), field.getType(), ScanColumn.Origin.FILE))
                .toList();
    }

    public static FileTable table(Path path) {
        return FileTable.of(new org.apache.flink.core.fs.Path(path.toUri()));
    }

    public static ParquetScan scan(Path path, String declaration) {
        return new ParquetScan(table(path), columns(declaration), RowGroupFilter.NONE, false);
    }
}
