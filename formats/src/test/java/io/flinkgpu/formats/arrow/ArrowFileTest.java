package io.flinkgpu.formats.arrow;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flinkgpu.formats.files.DataFile;
import io.flinkgpu.formats.files.FileReadException;
import io.flinkgpu.formats.scan.ScanColumn;
import io.flinkgpu.runtime.testing.RandomNested;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.arrow.compression.CommonsCompressionFactory;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.BigIntVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.IntVector;
import org.apache.arrow.vector.LargeVarCharVector;
import org.apache.arrow.vector.TimeNanoVector;
import org.apache.arrow.vector.TimeStampSecVector;
import org.apache.arrow.vector.TinyIntVector;
import org.apache.arrow.vector.UInt1Vector;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ViewVarCharVector;
import org.apache.arrow.vector.complex.FixedSizeListVector;
import org.apache.arrow.vector.complex.LargeListVector;
import org.apache.arrow.vector.complex.ListVector;
import org.apache.arrow.vector.complex.StructVector;
import org.apache.arrow.vector.complex.UnionVector;
import org.apache.arrow.vector.compression.CompressionUtil.CodecType;
import org.apache.arrow.vector.compression.NoCompressionCodec;
import org.apache.arrow.vector.dictionary.Dictionary;
import org.apache.arrow.vector.dictionary.DictionaryEncoder;
import org.apache.arrow.vector.dictionary.DictionaryProvider.MapDictionaryProvider;
import org.apache.arrow.vector.ipc.ArrowFileWriter;
import org.apache.arrow.vector.ipc.message.IpcOption;
import org.apache.arrow.vector.types.Types.MinorType;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.DictionaryEncoding;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.connector.file.src.FileSourceSplit;
import org.apache.flink.connector.file.src.reader.BulkFormat;
import org.apache.flink.connector.file.src.util.CheckpointedPosition;
import org.apache.flink.connector.file.src.util.RecordAndPosition;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.ArrayType;
import org.apache.flink.table.types.logical.BooleanType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.utils.LogicalTypeParser;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Files in the forms that other writers choose. */
class ArrowFileTest {
    private static final String LONG_TEXT = "longer than a view's twelve bytes";

    @TempDir Path folder;
    private final BufferAllocator allocator = new RootAllocator();
    private final MapDictionaryProvider dictionaries = new MapDictionaryProvider();
    private final List<CheckpointedPosition> positions = new ArrayList<>();

    @AfterEach
    void checkLeaks() {
        dictionaries.close();
        allocator.close();
    }

    @ParameterizedTest
    @EnumSource(CodecType.class)
    void readsOtherWidthsUnitsAndLayouts(CodecType codec) throws IOException {
        UInt1Vector unsigned = new UInt1Vector("u", allocator);
        unsigned.setSafe(0, 255);
        TinyIntVector signed = new TinyIntVector("i", allocator);
        signed.setSafe(0, -2);
        TimeStampSecVector seconds = new TimeStampSecVector("ts", allocator);
        seconds.setSafe(0, -62135596800L);
        TimeNanoVector time = new TimeNanoVector("t", allocator);
        time.setSafe(0, 1_999_999_999L);
        LargeVarCharVector large = new LargeVarCharVector("l", allocator);
        large.setSafe(0, "é".getBytes(UTF_8));
        ViewVarCharVector view = new ViewVarCharVector("v", allocator);
        view.setSafe(0, LONG_TEXT.getBytes(UTF_8));
        VarCharVector words = strings("d", "x", "y");
        Dictionary dictionary = new Dictionary(words, new DictionaryEncoding(0, false, null));
        dictionaries.put(dictionary);
        FieldVector coded;
        try (VarCharVector plain = strings("d", "y", null)) {
            coded = (FieldVector) DictionaryEncoder.encode(plain, dictionary);
        }
        Path file = write(codec, 2, 1, unsigned, signed, seconds, time, large, view, coded);

        assertThat(
                        read(
                                file,
                                "d STRING, u SMALLINT, i BIGINT, ts TIMESTAMP(0), t TIME(3), l STRING, v STRING",
                                null))
                .containsExactly(
                        "+I(y,255,-2,0001-01-01T00:00,1999,é," + LONG_TEXT + ")",
                        "+I(null,null,null,null,null,null,null)");
    }

    /** The NULL list and the NULL row have values under them. */
    @Test
    void readsOtherLayoutsOfNestedValues() throws IOException {
        FieldType integers = FieldType.nullable(new ArrowType.Int(Integer.SIZE, true));
        FixedSizeListVector fixed = FixedSizeListVector.empty("f", 2, allocator);
        IntVector numbers = fixed.<IntVector>addOrGetVector(integers).getVector();
        fixed.allocateNew();
        IntStream.range(0, 6).forEach(n -> numbers.setSafe(n, n));
        fixed.setNotNull(0);
        fixed.setNotNull(2);
        LargeListVector large = LargeListVector.empty("l", allocator);
        dictionaries.put(
                new Dictionary(strings("words", "x", "y"), new DictionaryEncoding(0, false, null)));
        IntVector indexes =
                large.<IntVector>addOrGetVector(
                                new FieldType(
                                        true,
                                        integers.getType(),
                                        dictionaries.lookup(0).getEncoding()))
                        .getVector();
        large.allocateNew();
        large.startNewValue(1);
        indexes.setSafe(0, 1);
        indexes.setSafe(2, 0);
        large.endValue(1, 3);
        StructVector struct = StructVector.empty("r", allocator);
        IntVector other = struct.addOrGet("other", integers, IntVector.class);
        IntVector field = struct.addOrGet("n", integers, IntVector.class);
        struct.allocateNew();
        IntStream.range(0, 3).forEach(n -> field.setSafe(n, 7 + n));
        other.setSafe(0, -1);
        struct.setIndexDefined(0);
        struct.setIndexDefined(2);
        Path file = write(CodecType.NO_COMPRESSION, 3, 1, fixed, large, struct);

        assertThat(read(file, "f ARRAY<BIGINT>, l ARRAY<STRING>, r ROW<n INT>", null))
                .containsExactly(
                        "+I([0, 1],null,[7])", "+I(null,[y, null, x],null)", "+I([4, 5],null,[9])");
        assertThatThrownBy(() -> read(file, "r ROW<m INT>", null))
                .hasMessageContaining(
                        "r is Struct of [other: Int(32, true), n: Int(32, true)], which cannot be read as ROW<`m` INT>");
    }

    @Test
    void passesOverAColumnOfAnUnsupportedType() throws IOException {
        UnionVector union = UnionVector.empty("u", allocator);
        for (int row = 0; row < 9; row++) {
            union.setType(row, MinorType.INT);
            union.getIntVector().setSafe(row, row);
        }
        Path file = write(CodecType.NO_COMPRESSION, 9, 1, union, strings("s", "a"));

        assertThat(read(file, "s STRING", null)).hasSize(9).startsWith("+I(a)");
    }

    @Test
    void refusesAListThatLeavesItsElements() throws IOException {
        ListVector damaged = lists(ArrowType.Bool.INSTANCE, 1, 2);
        damaged.getOffsetBuffer().setInt(Integer.BYTES, 1 << 30);
        Path file = write(CodecType.NO_COMPRESSION, 2, 1, damaged);

        assertThatThrownBy(() -> read(file, "l ARRAY<BOOLEAN>", null))
                .hasMessageContaining("a record batch is damaged");
    }

    @Test
    void doesNotGrowAVectorToADamagedCount() throws IOException {
        Path file = write(CodecType.NO_COMPRESSION, 2, 1, lists(ArrowType.Bool.INSTANCE, 77, 4321));
        ByteBuffer bytes = ByteBuffer.wrap(Files.readAllBytes(file)).order(ByteOrder.LITTLE_ENDIAN);
        int offsets =
                IntStream.range(0, bytes.limit() - Long.BYTES)
                        .filter(at -> bytes.getLong(at) == (4321L << Integer.SIZE | 77))
                        .findFirst()
                        .orElseThrow();
        Files.write(file, bytes.putInt(offsets + Integer.BYTES, 1 << 30).array());

        assertThatThrownBy(() -> read(file, "l ARRAY<BOOLEAN>", null))
                .hasMessageContainingAll(file.toString(), "record batch 0 is damaged");
    }

    @Test
    void namesTheFileOfAListThatNoHeapHolds() throws IOException {
        ListVector endless = lists(ArrowType.Null.INSTANCE, Integer.MAX_VALUE);
        Path file = write(CodecType.NO_COMPRESSION, 1, 1, endless);

        assertThatThrownBy(() -> read(file, "l ARRAY<INT>", null))
                .hasMessageContainingAll(file.toString(), "too long for the heap");
    }

    @Test
    void weighsARowByItsElementsEvenIfTheyAreBits() throws IOException {
        Path file = write(CodecType.NO_COMPRESSION, 1, 1, lists(ArrowType.Bool.INSTANCE, 1000));
        ScanColumn column =
                new ScanColumn("l", new ArrayType(new BooleanType()), ScanColumn.Origin.FILE);
        DataFile data =
                new DataFile(new org.apache.flink.core.fs.Path(file.toUri()), Files.size(file), 0);

        try (ArrowFile open = new ArrowFile(data, List.of(column))) {
            open.load(0);
            assertThat(open.rowBytes()).isGreaterThan(1000 * Integer.BYTES);
        }
    }

    /** Arrow has no checksums, so damage to a value itself cannot be noticed. */
    @ParameterizedTest
    @EnumSource(CodecType.class)
    void aDamagedByteNamesTheFileOrAddsNoNulls(CodecType codec) throws IOException {
        String columns = "n INT, s STRING, d STRING, l ARRAY<INT>, r ROW<v STRING>";
        Path file = write(codec, 9, 1, mixedVectors());
        List<String> intact = read(file, columns, null);
        byte[] whole = Files.readAllBytes(file);
        Random random = new Random(codec.ordinal());
        int refused = 0;
        int step = codec == CodecType.NO_COMPRESSION ? 1 : 7;
        for (int at = 0; at < whole.length; at += step) {
            int flipped =
                    whole[at] != 0 && random.nextBoolean()
                            ? whole[at]
                            : 1 << random.nextInt(Byte.SIZE);
            byte[] damaged = whole.clone();
            damaged[at] ^= (byte) flipped;
            Files.write(file, damaged);
            try {
                List<String> rows = read(file, columns, null);
                // A footer that has lost its list of batches looks like that of an empty file.
                assertThat(rows.size()).as("byte %d", at).isIn(0, intact.size());
                assertThat(nulls(rows))
                        .as("byte %d gives %s", at, rows)
                        .isLessThanOrEqualTo(nulls(intact));
            } catch (FileReadException e) {
                assertThat(e)
                        .as("byte %d", at)
                        .hasMessageContaining(file.toString())
                        .hasNoSuppressedExceptions();
                refused++;
            }
        }
        assertThat(refused).isGreaterThan(whole.length / step / 4);
    }

    private static int nulls(List<String> rows) {
        return rows.toString().split("null", -1).length - 1;
    }

    /** Nine rows, so that their validity takes two bytes. */
    private FieldVector[] mixedVectors() {
        FieldType integers = FieldType.nullable(new ArrowType.Int(Integer.SIZE, true));
        dictionaries.put(
                new Dictionary(strings("words", "x", "y"), new DictionaryEncoding(0, false, null)));
        IntVector numbers = new IntVector("n", allocator);
        IntVector coded =
                new IntVector(
                        "d",
                        new FieldType(
                                true, integers.getType(), dictionaries.lookup(0).getEncoding()),
                        allocator);
        ListVector lists = ListVector.empty("l", allocator);
        IntVector elements = lists.<IntVector>addOrGetVector(integers).getVector();
        lists.allocateNew();
        StructVector struct = StructVector.empty("r", allocator);
        ViewVarCharVector views =
                struct.addOrGet(
                        "v",
                        FieldType.nullable(ArrowType.Utf8View.INSTANCE),
                        ViewVarCharVector.class);
        struct.allocateNew();
        for (int row = 0; row < 9; row++) {
            numbers.setSafe(row, row);
            coded.setSafe(row, row % 2);
            elements.setSafe(lists.startNewValue(row), row);
            lists.endValue(row, 1);
            views.setSafe(row, (row < 2 ? LONG_TEXT : "v").getBytes(UTF_8));
            struct.setIndexDefined(row);
        }
        return new FieldVector[] {
            numbers,
            strings("s", "a", null, "b", "c", "d", "e", "f", "g", "h"),
            coded,
            lists,
            struct
        };
    }

    @Test
    void goesOnFromEveryCheckpointedPosition() throws IOException {
        Path file = write(CodecType.NO_COMPRESSION, 2, 2, strings("s", "a", "bc"));
        List<String> all = read(file, "s STRING", null);
        assertThat(all).containsExactly("+I(a)", "+I(bc)", "+I(a)", "+I(bc)");

        List<CheckpointedPosition> seen = List.copyOf(positions);
        for (int i = 0; i < seen.size(); i++) {
            assertThat(read(file, "s STRING", seen.get(i)))
                    .isEqualTo(all.subList(i + 1, all.size()));
        }
    }

    @Test
    void namesTheFileAndTheColumnThatDoesNotFit() throws IOException {
        Path file = write(CodecType.NO_COMPRESSION, 1, 1, new BigIntVector("n", allocator));

        assertThatThrownBy(() -> read(file, "n INT", null))
                .hasMessageContainingAll(
                        file.toString(), "n is Int(64, true), which cannot be read as INT");
        assertThatThrownBy(() -> read(file, "m BIGINT", null)).hasMessageContaining("no column m");
        byte[] whole = Files.readAllBytes(file);
        for (int length : new int[] {0, 5, whole.length - 1}) {
            Files.write(file, Arrays.copyOf(whole, length));
            assertThatThrownBy(() -> read(file, "n BIGINT", null))
                    .hasMessageContainingAll(file.toString(), "not an Arrow IPC file");
        }
    }

    @Test
    void refusesOffsetsThatLeaveTheirBuffer() throws IOException {
        VarCharVector damaged = strings("s", "a", "bc");
        damaged.getOffsetBuffer().setInt(Integer.BYTES, 1 << 20);
        Path file = write(CodecType.NO_COMPRESSION, 2, 1, damaged);

        assertThatThrownBy(() -> read(file, "s STRING", null))
                .hasMessageContaining("a record batch is damaged");
    }

    /** Lists of NULLs that end at these offsets. */
    private ListVector lists(ArrowType element, int... ends) {
        ListVector lists = ListVector.empty("l", allocator);
        lists.addOrGetVector(FieldType.nullable(element));
        lists.allocateNew();
        for (int row = 0; row < ends.length; row++) {
            lists.endValue(row, ends[row] - lists.startNewValue(row));
        }
        return lists;
    }

    private VarCharVector strings(String name, String... values) {
        VarCharVector vector = new VarCharVector(name, allocator);
        for (int i = 0; i < values.length; i++) {
            if (values[i] != null) {
                vector.setSafe(i, values[i].getBytes(UTF_8));
            }
        }
        vector.setValueCount(values.length);
        return vector;
    }

    private Path write(CodecType codec, int rows, int batches, FieldVector... vectors)
            throws IOException {
        Path file = folder.resolve("data.arrow");
        try (VectorSchemaRoot root = VectorSchemaRoot.of(vectors);
                ArrowFileWriter writer =
                        new ArrowFileWriter(
                                root,
                                dictionaries,
                                FileChannel.open(
                                        file, StandardOpenOption.CREATE, StandardOpenOption.WRITE),
                                Map.of(),
                                IpcOption.DEFAULT,
                                codec == CodecType.NO_COMPRESSION
                                        ? NoCompressionCodec.Factory.INSTANCE
                                        : CommonsCompressionFactory.INSTANCE,
                                codec)) {
            root.setRowCount(rows);
            for (int i = 0; i < batches; i++) {
                writer.writeBatch();
            }
        }
        return file;
    }

    private List<String> read(Path file, String columns, CheckpointedPosition from)
            throws IOException {
        RowType type =
                (RowType)
                        LogicalTypeParser.parse(
                                "ROW<" + columns + ">", getClass().getClassLoader());
        long size = Files.size(file);
        FileSourceSplit split =
                new FileSourceSplit(
                                "1",
                                new org.apache.flink.core.fs.Path(file.toUri()),
                                0,
                                size,
                                0,
                                size)
                        .updateWithCheckpointedPosition(from);
        List<String> rows = new ArrayList<>();
        try (BulkFormat.Reader<RowData> reader =
                new ArrowRowFormat(type).restoreReader(new Configuration(), split)) {
            for (BulkFormat.RecordIterator<RowData> batch = reader.readBatch();
                    batch != null;
                    batch = reader.readBatch()) {
                for (RecordAndPosition<RowData> row = batch.next();
                        row != null;
                        row = batch.next()) {
                    rows.add(
                            GenericRowData.of(
                                            RandomNested.plain(type.getChildren(), row.getRecord())
                                                    .toArray())
                                    .toString());
                    positions.add(
                            new CheckpointedPosition(row.getOffset(), row.getRecordSkipCount()));
                }
            }
        }
        return rows;
    }
}
