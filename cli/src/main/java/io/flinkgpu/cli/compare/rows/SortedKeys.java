package io.flinkgpu.cli.compare.rows;

import java.io.Closeable;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import org.jspecify.annotations.Nullable;

/** Gives the keys of a file's rows in their natural order, by a merge sort on disk. */
final class SortedKeys implements Closeable {
    /** How many sorted files are read at once. */
    private static final int FAN_IN = 64;

    private record SortedFile(Path file, long count) {}

    private record Head(RowKey key, DataInputStream rest, long remaining) {}

    private final List<SortedFile> files;
    private final List<DataInputStream> open = new ArrayList<>();
    private final PriorityQueue<Head> heads = new PriorityQueue<>(Comparator.comparing(Head::key));

    private SortedKeys(List<SortedFile> files) {
        this.files = List.copyOf(files);
    }

    /**
     * @param heapBytes how much of the heap the keys may take before they are written out
     */
    static SortedKeys of(RowFile rows, RowKeys keys, long heapBytes) throws IOException {
        List<SortedFile> files = new ArrayList<>();
        try (RowFile.Reader reader = rows.read()) {
            for (long position = 0; position < rows.count(); ) {
                List<RowKey> held = new ArrayList<>();
                for (long bytes = 0; bytes < heapBytes && position < rows.count(); position++) {
                    RowKey key = keys.of(reader.next(), position);
                    held.add(key);
                    bytes += key.heapBytes();
                }
                held.sort(null);
                SortedFile sorted = new SortedFile(beside(rows), held.size());
                try (DataOutputStream out = RowFile.output(sorted.file())) {
                    for (RowKey key : held) {
                        key.write(out);
                    }
                }
                files.add(sorted);
            }
        }
        while (files.size() > FAN_IN) {
            List<SortedFile> oldest = files.subList(0, FAN_IN);
            SortedFile merged = merge(oldest, beside(rows));
            oldest.clear();
            files.add(merged);
        }
        return new SortedKeys(files);
    }

    private static Path beside(RowFile rows) throws IOException {
        return Files.createTempFile(rows.file().toAbsolutePath().resolveSibling("."), "keys", null);
    }

    private static SortedFile merge(List<SortedFile> files, Path target) throws IOException {
        try (SortedKeys keys = new SortedKeys(files);
                DataOutputStream out = RowFile.output(target)) {
            for (RowKey key = keys.next(); key != null; key = keys.next()) {
                key.write(out);
            }
        }
        return new SortedFile(target, files.stream().mapToLong(SortedFile::count).sum());
    }

    /** The next key, or null after the last. */
    @Nullable RowKey next() throws IOException {
        if (open.isEmpty()) {
            for (SortedFile file : files) {
                DataInputStream in = RowFile.input(file.file());
                open.add(in);
                advance(in, file.count());
            }
        }
        Head first = heads.poll();
        if (first == null) {
            return null;
        }
        advance(first.rest(), first.remaining());
        return first.key();
    }

    private void advance(DataInputStream in, long remaining) throws IOException {
        if (remaining > 0) {
            heads.add(new Head(RowKey.read(in), in, remaining - 1));
        }
    }

    /** Also deletes the files. */
    @Override
    public void close() throws IOException {
        for (DataInputStream in : open) {
            in.close();
        }
        for (SortedFile file : files) {
            Files.delete(file.file());
        }
    }
}
