package io.flinkgpu.formats.storage;

import io.flinkgpu.compat.Caches;
import io.flinkgpu.formats.files.ByteSource;
import io.flinkgpu.formats.files.DataFile;
import io.flinkgpu.formats.files.FileReadException;
import io.flinkgpu.formats.files.ParallelReads;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Clock;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.ToIntFunction;
import org.apache.flink.annotation.Internal;
import org.jspecify.annotations.Nullable;

/**
 * Caches what was read from files, such as their footers. A later listing gets a cached value only
 * if the file has the same {@link FileVersion}, and may still be read. If a file has no version,
 * its value serves only the listing that it was read for, whose splits all come from one scan of
 * one job.
 */
@Internal
public final class FileCache<V> {
    private static final int MAX_CHECKED_FILES = 1 << 14;

    private final Function<DataFile, V> loader;
    private final Clock clock;

    /** By a file's version, or else by the file as it was listed. */
    private final Map<Object, V> values;

    /** The keys of the files that have been checked since they were listed. */
    private final Map<DataFile, Object> checked = Caches.bounded(MAX_CHECKED_FILES);

    /**
     * @param loader throws {@link FileReadException} if it cannot read the file
     */
    public FileCache(
            Function<DataFile, V> loader, ToIntFunction<V> heapBytes, long maxBytes, Clock clock) {
        this.loader = loader;
        this.clock = clock;
        this.values = Caches.weighted(maxBytes, (key, value) -> heapBytes.applyAsInt(value));
    }

    /** The value is shared, and must not be changed. Any thread may call this. */
    public V get(DataFile file) {
        V value = recall(file);
        return value != null ? value : read(file);
    }

    /** Like {@link #get} for each file, in parallel. */
    public List<V> getAll(List<DataFile> files) {
        Map<DataFile, V> found = new ConcurrentHashMap<>();
        List<DataFile> missing =
                List.copyOf(new LinkedHashSet<>(files)).parallelStream()
                        .filter(file -> found.computeIfAbsent(file, this::recall) == null)
                        .toList();
        Iterator<V> read = ParallelReads.map(missing, DataFile::path, this::read).iterator();
        missing.forEach(file -> found.put(file, read.next()));
        return files.stream().map(file -> Objects.requireNonNull(found.get(file))).toList();
    }

    /**
     * The version that this listing of the file had when {@link #get} proved that it may be read.
     * Empty if it has none, or was not asked for lately.
     */
    public Optional<FileVersion> provenVersion(DataFile file) {
        return checked.get(file.withoutOpener()) instanceof FileVersion version
                ? Optional.of(version)
                : Optional.empty();
    }

    /** The value, if finding it takes no more than a look at a local file's status. */
    private @Nullable V recall(DataFile file) {
        Object key = checked.get(file.withoutOpener());
        if (key != null) {
            return values.get(key);
        }
        if (isObject(file)) {
            return null;
        }
        key = keyOf(file);
        V value = values.get(key);
        if (value != null) {
            checked.put(file.withoutOpener(), key);
        }
        return value;
    }

    /** Two threads may read one file. Sharing a read would share one job's cancellation. */
    private V read(DataFile file) {
        Object key = keyOf(file);
        V value = isObject(file) ? values.get(key) : null;
        if (value != null) {
            proveAccess(file);
        } else {
            value = loader.apply(file);
            // The file may have changed while it was read.
            key = key.equals(keyOf(file)) ? key : file.withoutOpener();
            values.put(key, value);
        }
        checked.put(file.withoutOpener(), key);
        return value;
    }

    private static boolean isObject(DataFile file) {
        return !file.version().isEmpty();
    }

    private Object keyOf(DataFile file) {
        Optional<FileVersion> version = FileVersion.of(file, clock.instant());
        return version.isPresent() ? version.get() : file.withoutOpener();
    }

    /** The right to list an object is not the right to read it. */
    private static void proveAccess(DataFile object) {
        try (ByteSource source = Storage.open(object)) {
            source.read(0, ByteBuffer.allocate(1));
        } catch (IOException e) {
            throw new FileReadException(object.path(), "it is no longer readable", e);
        }
    }
}
