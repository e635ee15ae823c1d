package io.flinkgpu.formats.orc.load;

import static java.util.Objects.requireNonNull;

import io.flinkgpu.formats.loader.Extent;
import io.flinkgpu.formats.loader.FileRange;
import io.flinkgpu.formats.loader.HostBuffer;
import io.flinkgpu.formats.loader.LoadResources;
import io.flinkgpu.formats.loader.RangeFetch;
import io.flinkgpu.formats.orc.metadata.OrcColumn;
import io.flinkgpu.formats.orc.metadata.OrcCompression;
import io.flinkgpu.formats.orc.metadata.OrcFile;
import io.flinkgpu.formats.orc.metadata.OrcStripe;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.flink.table.types.logical.RowType;
import org.apache.orc.OrcProto;

/**
 * Lays out an ORC file of just the wanted streams of some stripes, which agree in their types and
 * compression. Its columns are named c0, c1 and so on, and their fields keep their names.
 */
final class InMemoryOrcFile {
    private static final Set<OrcProto.Stream.Kind> DATA_STREAMS =
            EnumSet.of(
                    OrcProto.Stream.Kind.PRESENT,
                    OrcProto.Stream.Kind.DATA,
                    OrcProto.Stream.Kind.LENGTH,
                    OrcProto.Stream.Kind.DICTIONARY_DATA,
                    OrcProto.Stream.Kind.SECONDARY);
    private static final List<Integer> FORMAT_VERSION = List.of(0, 12);

    private final OrcCompression compression;
    private final List<FileRange> copies = new ArrayList<>();

    /** The bytes that come from no file, by their offset. */
    private final Map<Long, byte[]> written = new LinkedHashMap<>();

    private long size;

    /** Where each stripe lies in the in-memory file. */
    private final Map<OrcStripe, OrcProto.StripeInformation> places = new IdentityHashMap<>();

    InMemoryOrcFile(List<OrcStripe> stripes) {
        compression = stripes.get(0).file().compression();
        write(OrcFile.MAGIC.getBytes(StandardCharsets.US_ASCII));
        stripes.forEach(stripe -> places.put(stripe, place(stripe)));
    }

    /** The end of an in-memory file that shows these of its stripes. */
    byte[] tail(List<OrcStripe> stripes) {
        OrcStripe first = stripes.get(0);
        OrcProto.Footer.Builder footer =
                OrcProto.Footer.newBuilder().setHeaderLength(OrcFile.MAGIC.length());
        stripes.forEach(stripe -> footer.addStripes(requireNonNull(places.get(stripe))));
        List<String> names =
                IntStream.range(0, first.columns().size()).mapToObj(i -> "c" + i).toList();
        addType(
                footer,
                OrcProto.Type.newBuilder().setKind(OrcProto.Type.Kind.STRUCT),
                names,
                first.columns());
        footer.setContentLength(size)
                .setNumberOfRows(stripes.stream().mapToLong(OrcStripe::rows).sum());
        byte[] stored = compression.wrap(footer.build().toByteArray());
        byte[] postScript =
                OrcProto.PostScript.newBuilder()
                        .setFooterLength(stored.length)
                        .setCompressionBlockSize(compression.chunkBytes())
                        .addAllVersion(FORMAT_VERSION)
                        .setMetadataLength(0)
                        .setWriterVersion(first.file().postScript().getWriterVersion())
                        .setMagic(OrcFile.MAGIC)
                        .build()
                        .toByteArray();
        byte[] codec = compression.postScriptField();
        return ByteBuffer.allocate(stored.length + codec.length + postScript.length + 1)
                .put(stored)
                .put(codec)
                .put(postScript)
                .put((byte) (codec.length + postScript.length))
                .array();
    }

    /** Adds a type, and after it those of its children. */
    private static void addType(
            OrcProto.Footer.Builder footer,
            OrcProto.Type.Builder type,
            List<String> names,
            List<OrcColumn> children) {
        int number = footer.getTypesCount();
        footer.addTypes(type.clearSubtypes().clearFieldNames().addAllFieldNames(names).build());
        for (OrcColumn child : children) {
            type.addSubtypes(footer.getTypesCount());
            addType(
                    footer,
                    child.stored().toBuilder(),
                    child.type() instanceof RowType row ? row.getFieldNames() : List.of(),
                    child.children());
        }
        footer.setTypes(number, type.build());
    }

    private OrcProto.StripeInformation place(OrcStripe stripe) {
        long start = size;
        OrcProto.StripeFooter.Builder footer =
                OrcProto.StripeFooter.newBuilder()
                        .setWriterTimezone("UTC")
                        .addColumns(
                                OrcProto.ColumnEncoding.newBuilder()
                                        .setKind(OrcProto.ColumnEncoding.Kind.DIRECT)
                                        .build());
        List<OrcColumn> parts = stripe.parts();
        parts.forEach(part -> footer.addColumns(stripe.footer().getColumns(part.number())));
        long position = stripe.place().getOffset();
        for (OrcProto.Stream stream : stripe.footer().getStreamsList()) {
            for (int i = 0; i < parts.size(); i++) {
                if (parts.get(i).number() == stream.getColumn()
                        && stream.hasKind()
                        && DATA_STREAMS.contains(stream.getKind())) {
                    footer.addStreams(
                            OrcProto.Stream.newBuilder()
                                    .setKind(stream.getKind())
                                    .setColumn(i + 1)
                                    .setLength(stream.getLength())
                                    .build());
                    copy(new FileRange(stripe.file().source(), position, stream.getLength(), size));
                }
            }
            position += stream.getLength();
        }
        return OrcProto.StripeInformation.newBuilder()
                .setOffset(start)
                .setIndexLength(0)
                .setDataLength(size - start)
                .setNumberOfRows(stripe.rows())
                .setFooterLength(write(compression.wrap(footer.build().toByteArray())))
                .build();
    }

    private void copy(FileRange next) {
        size += next.length();
        FileRange last = copies.isEmpty() ? null : copies.get(copies.size() - 1);
        if (last != null
                && last.file().equals(next.file())
                && last.position() + last.length() == next.position()
                && last.offset() + last.length() == next.offset()) {
            copies.set(
                    copies.size() - 1,
                    new FileRange(
                            last.file(),
                            last.position(),
                            last.length() + next.length(),
                            last.offset()));
        } else {
            copies.add(next);
        }
    }

    private long write(byte[] bytes) {
        written.put(size, bytes);
        size += bytes.length;
        return bytes.length;
    }

    /** Starts to read all of the in-memory file but its tail into a new buffer. */
    Extent fetch(LoadResources resources) {
        HostBuffer buffer = resources.allocate(size);
        written.forEach((offset, bytes) -> buffer.window(offset, bytes.length).put(bytes));
        resources.start(new RangeFetch(buffer, copies));
        return new Extent(buffer, 0, size);
    }
}
