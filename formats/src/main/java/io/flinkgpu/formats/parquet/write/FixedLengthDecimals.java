package io.flinkgpu.formats.parquet.write;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import org.apache.parquet.column.values.rle.RunLengthBitPackingHybridDecoder;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.Statistics;
import org.apache.parquet.format.Type;

/**
 * Converts a column of decimals to the form that Flink writes: plain pages of big-endian values,
 * each as short as the precision allows. cuDF writes integers or 16 bytes, and its Java API cannot
 * ask for another length. Dictionaries are expanded, since Flink's reader fails on a dictionary of
 * fixed-length decimals with up to 18 digits.
 */
final class FixedLengthDecimals {
    private final boolean littleEndian;
    private final int storedBytes;
    private final int wantedBytes;
    private final byte[] dictionary;

    /**
     * @param stored the column as it is, with values that fit the wanted length
     * @param dictionary the chunk's, or no bytes
     */
    FixedLengthDecimals(SchemaElement stored, int wantedBytes, ByteBuffer dictionary) {
        this.littleEndian = stored.getType() != Type.FIXED_LEN_BYTE_ARRAY;
        this.storedBytes =
                switch (stored.getType()) {
                    case INT32 -> Integer.BYTES;
                    case INT64 -> Long.BYTES;
                    default -> stored.getType_length();
                };
        this.wantedBytes = wantedBytes;
        this.dictionary = narrow(dictionary);
    }

    /** Changes a chunk's type, encodings and statistics to those of the converted values. */
    void describe(ColumnMetaData chunk) {
        chunk.setType(Type.FIXED_LEN_BYTE_ARRAY)
                .setEncodings(List.of(Encoding.PLAIN, Encoding.RLE))
                .unsetEncoding_stats();
        if (chunk.isSetStatistics()) {
            chunk.setStatistics(convert(chunk.getStatistics()));
        }
    }

    private Statistics convert(Statistics stored) {
        Statistics result = stored.deepCopy();
        result.unsetMin();
        result.unsetMax();
        if (stored.isSetMin_value() && stored.isSetMax_value()) {
            result.setMin_value(narrow(ByteBuffer.wrap(stored.getMin_value())));
            result.setMax_value(narrow(ByteBuffer.wrap(stored.getMax_value())));
        }
        return result;
    }

    /** Plain values in the wanted length. */
    byte[] narrow(ByteBuffer plain) {
        int count = plain.remaining() / storedBytes;
        byte[] stored = plain.array();
        byte[] values = new byte[count * wantedBytes];
        int first = plain.position() + (littleEndian ? wantedBytes - 1 : storedBytes - wantedBytes);
        int step = littleEndian ? -1 : 1;
        for (int at = 0; at < wantedBytes; at++) {
            int from = first + at * step;
            for (int i = 0; i < count; i++) {
                values[i * wantedBytes + at] = stored[from + i * storedBytes];
            }
        }
        return values;
    }

    /** The values that so many indexes into the dictionary stand for. */
    byte[] lookUp(ByteBuffer indexes, int count) throws IOException {
        byte[] values = new byte[count * wantedBytes];
        if (count > 0) {
            int bits = indexes.get();
            RunLengthBitPackingHybridDecoder ids =
                    new RunLengthBitPackingHybridDecoder(
                            bits,
                            new ByteArrayInputStream(
                                    indexes.array(), indexes.position(), indexes.remaining()));
            for (int at = 0; at < values.length; at += wantedBytes) {
                System.arraycopy(dictionary, ids.readInt() * wantedBytes, values, at, wantedBytes);
            }
        }
        return values;
    }
}
