package io.flinkgpu.runtime.engine.host.key;

import io.flinkgpu.runtime.batch.buffer.RawBuffer;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.flink.annotation.Internal;

/**
 * The hash table under the CPU engine's groupings and joins. It numbers the distinct keys of a
 * batch from 0. Once filled, many threads may search it.
 *
 * <p>It probes linearly. A slot is two words: a fingerprint, then an entry, which holds the key's
 * number above its first row. A chunk of rows is looked up by fingerprint alone and then compared
 * with its candidates a column at a time; the rare row that fails is looked up again with care.
 */
@Internal
public final class KeyHashTable implements AutoCloseable {
    /** The number of a key that is not in the table. */
    public static final int ABSENT = -1;

    private static final long EMPTY = -1;
    private static final int SLOT_BYTES = 2 * Long.BYTES;
    private static final int CHUNK_ROWS = 1024;

    private final BufferAllocator allocator;
    private final KeyColumns keys;
    private RawBuffer slots = RawBuffer.empty();
    private long slotCount;
    private int capacity;
    private int size;

    /** Borrows the keys until it is closed. */
    public KeyHashTable(BufferAllocator allocator, KeyColumns keys, int expectedKeys) {
        this.allocator = allocator;
        this.keys = keys;
        resize(expectedKeys);
    }

    /** The number of distinct keys. */
    public int size() {
        return size;
    }

    public long byteSize() {
        return slots.size();
    }

    /** Inserts every row, and writes the number of each row's key. */
    public void fill(RawBuffer numbers) {
        Chunk chunk = new Chunk(keys);
        while (chunk.next()) {
            if (chunk.count > capacity - size) {
                resize(Math.max(4L * capacity, (long) size + chunk.count));
            }
            insert(chunk, numbers);
            if (!keys.isExact()) {
                keys.flagUnequal(chunk.first, chunk.count, keys, chunk.candidates, chunk.unequal);
                insertUnequal(chunk, numbers);
            }
        }
    }

    /** Writes the number of each probe row's key, or {@link #ABSENT}. NULL equals NULL. */
    public void find(KeyColumns probe, RawBuffer numbers) {
        Chunk chunk = new Chunk(probe);
        while (chunk.next()) {
            search(chunk, numbers);
            if (!keys.isExact() || !probe.isExact()) {
                probe.flagUnequal(chunk.first, chunk.count, keys, chunk.candidates, chunk.unequal);
                searchUnequal(probe, chunk, numbers);
            }
        }
    }

    /** The first row of each key, by its number. The caller closes it. */
    public RawBuffer firstRows() {
        RawBuffer rows = RawBuffer.allocate(allocator, (long) size * Integer.BYTES);
        for (long slot = 0; slot < slotCount; slot++) {
            long entry = entry(slot);
            if (entry != EMPTY) {
                rows.putInt(number(entry), (int) entry);
            }
        }
        return rows;
    }

    @Override
    public void close() {
        slots.close();
    }

    private void insert(Chunk chunk, RawBuffer numbers) {
        for (int i = 0; i < chunk.count; i++) {
            long fingerprint = chunk.fingerprints[i];
            long entry = claim(seek(fingerprint, home(fingerprint)), fingerprint, chunk.first + i);
            chunk.candidates[i] = (int) entry;
            numbers.putInt(chunk.first + i, number(entry));
        }
    }

    private void insertUnequal(Chunk chunk, RawBuffer numbers) {
        for (int i = 0; i < chunk.count; i++) {
            if (chunk.unequal[i]) {
                int row = chunk.first + i;
                long slot = seekEqual(chunk.fingerprints[i], keys, row);
                numbers.putInt(row, number(claim(slot, chunk.fingerprints[i], row)));
            }
        }
    }

    private void search(Chunk chunk, RawBuffer numbers) {
        for (int i = 0; i < chunk.count; i++) {
            long fingerprint = chunk.fingerprints[i];
            long entry = entry(seek(fingerprint, home(fingerprint)));
            chunk.candidates[i] = (int) entry;
            numbers.putInt(chunk.first + i, number(entry));
        }
    }

    private void searchUnequal(KeyColumns probe, Chunk chunk, RawBuffer numbers) {
        for (int i = 0; i < chunk.count; i++) {
            if (chunk.unequal[i]) {
                int row = chunk.first + i;
                numbers.putInt(row, number(entry(seekEqual(chunk.fingerprints[i], probe, row))));
            }
        }
    }

    /** The first slot from the given one on that is empty or has the fingerprint. */
    private long seek(long fingerprint, long from) {
        long slot = from;
        while (slots.getLong(2 * slot) != fingerprint && entry(slot) != EMPTY) {
            slot = after(slot);
        }
        return slot;
    }

    /** The slot of a row's key, or the empty slot where it belongs. */
    private long seekEqual(long fingerprint, KeyColumns probe, int row) {
        long slot = seek(fingerprint, home(fingerprint));
        while (entry(slot) != EMPTY && !probe.equal(row, keys, (int) entry(slot))) {
            slot = seek(fingerprint, after(slot));
        }
        return slot;
    }

    /** The slot's entry, which is made for the row if the slot is empty. */
    private long claim(long slot, long fingerprint, int row) {
        long entry = entry(slot);
        if (entry == EMPTY) {
            entry = (long) size++ << Integer.SIZE | row;
            put(slot, fingerprint, entry);
        }
        return entry;
    }

    private void resize(long dynamicFilters) {
        int newCapacity = (int) Math.min(dynamicFilters, keys.rowCount());
        long newSlotCount = newCapacity + newCapacity / 2L + 1;
        RawBuffer larger = RawBuffer.filled(allocator, newSlotCount * SLOT_BYTES, (int) EMPTY);
        try (RawBuffer old = slots) {
            slots = larger;
            slotCount = newSlotCount;
            capacity = newCapacity;
            for (long word = 0; word < old.size() / Long.BYTES; word += 2) {
                if (old.getLong(word + 1) != EMPTY) {
                    long slot = home(old.getLong(word));
                    while (entry(slot) != EMPTY) {
                        slot = after(slot);
                    }
                    put(slot, old.getLong(word), old.getLong(word + 1));
                }
            }
        }
    }

    private long home(long fingerprint) {
        return (KeyColumns.mix(fingerprint) >>> Integer.SIZE) * slotCount >>> Integer.SIZE;
    }

    private long after(long slot) {
        return slot + 1 == slotCount ? 0 : slot + 1;
    }

    private long entry(long slot) {
        return slots.getLong(2 * slot + 1);
    }

    private void put(long slot, long fingerprint, long entry) {
        slots.putLong(2 * slot, fingerprint);
        slots.putLong(2 * slot + 1, entry);
    }

    private static int number(long entry) {
        return (int) (entry >> Integer.SIZE);
    }

    /** A few rows at a time, so that their working arrays stay in the processor's cache. */
    private static final class Chunk {
        private final KeyColumns source;
        private final long[] fingerprints;
        private final int[] candidates;
        private final boolean[] unequal;
        private int first;
        private int count;

        Chunk(KeyColumns source) {
            int rows = Math.min(CHUNK_ROWS, source.rowCount());
            this.source = source;
            this.fingerprints = new long[rows];
            this.candidates = new int[rows];
            this.unequal = new boolean[rows];
        }

        boolean next() {
            first += count;
            count = Math.min(CHUNK_ROWS, source.rowCount() - first);
            source.fingerprint(first, count, fingerprints);
            return count > 0;
        }
    }
}
