package io.flinkgpu.benchmarks.data;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.io.api.Binary;

/**
 * Collects and encodes the values of a Parquet page of strings. They must have no surrogate pairs,
 * since the page's statistics take Java's order for that of the UTF-8 bytes.
 */
final class TextPageValues implements PageValues {
    private static final int MOST_BYTES_PER_CHAR = 3;

    private final List<String> values = new ArrayList<>();
    private final List<String> entries = new ArrayList<>();
    private final Map<String, Integer> entryNumbers = new HashMap<>();
    private int plainBytes;
    private int dictionaryBytes;

    /** Returns {@link #plainBytes}. */
    int add(String value) {
        values.add(value);
        plainBytes += Integer.BYTES + value.length();
        return plainBytes;
    }

    @Override
    public int plainBytes() {
        return plainBytes;
    }

    @Override
    public byte[] plain() {
        return plain(values, plainBytes);
    }

    /**
     * @param asciiBytes at least their size if they are ASCII
     */
    private static byte[] plain(List<String> texts, int asciiBytes) {
        ByteBuffer bytes = ByteBuffer.allocate(asciiBytes).order(ByteOrder.LITTLE_ENDIAN);
        for (String text : texts) {
            byte[] utf8 = text.getBytes(StandardCharsets.UTF_8);
            if (bytes.remaining() < Integer.BYTES + utf8.length) {
                return plain(texts, asciiBytes * MOST_BYTES_PER_CHAR);
            }
            bytes.putInt(utf8.length).put(utf8);
        }
        return bytes.hasRemaining()
                ? Arrays.copyOf(bytes.array(), bytes.position())
                : bytes.array();
    }

    @Override
    public int intern(int[] ids) {
        for (int i = 0; i < values.size(); i++) {
            String value = values.get(i);
            Integer number = entryNumbers.get(value);
            if (number == null) {
                number = entries.size();
                entryNumbers.put(value, number);
                entries.add(value);
                dictionaryBytes += Integer.BYTES + value.length();
            }
            ids[i] = number;
        }
        return entries.size();
    }

    @Override
    public long dictionaryBytes() {
        return dictionaryBytes;
    }

    @Override
    public byte[] dictionary(int length) {
        return plain(entries.subList(0, length), dictionaryBytes);
    }

    @Override
    public void addBoundsTo(Statistics<?> statistics) {
        statistics.updateStats(Binary.fromString(Collections.min(values)));
        statistics.updateStats(Binary.fromString(Collections.max(values)));
    }

    @Override
    public void clear() {
        values.clear();
        plainBytes = 0;
    }
}
