package io.flinkgpu.formats.loader;

import io.flinkgpu.formats.files.ByteSource;
import io.flinkgpu.formats.files.DataFile;
import io.flinkgpu.formats.files.FileReadException;
import io.flinkgpu.formats.files.ParallelReads;
import io.flinkgpu.formats.storage.Storage;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.flink.annotation.Internal;

/** Copies ranges of files into one host buffer, on many threads. */
@Internal
public final class RangeFetch {
    /** What one thread reads at a time: enough to repay opening a file, and quick to cancel. */
    private static final int SHARE_BYTES = 4 << 20;

    private final HostBuffer buffer;

    /** By the offset in the buffer at which each starts. */
    private final NavigableMap<Long, Share> shares = new TreeMap<>();

    /** The work of one thread, within one file. */
    private record Share(DataFile file, List<FileRange> ranges, List<Runnable> listeners) {}

    /**
     * @param ranges in the order of their offsets
     */
    public RangeFetch(HostBuffer buffer, List<FileRange> ranges) {
        this.buffer = buffer;
        long room = 0;
        for (FileRange range : ranges) {
            DataFile file = range.file();
            for (long done = 0; done < range.length(); ) {
                // Requests to another machine should wait side by side.
                if (room == 0
                        || !file.equals(shares.lastEntry().getValue().file())
                        || ParallelReads.isRemote(file.path())) {
                    shares.put(
                            range.offset() + done,
                            new Share(file, new ArrayList<>(), new ArrayList<>()));
                    room = SHARE_BYTES;
                }
                long length = Math.min(room, range.length() - done);
                shares.lastEntry()
                        .getValue()
                        .ranges()
                        .add(
                                new FileRange(
                                        file,
                                        range.position() + done,
                                        length,
                                        range.offset() + done));
                done += length;
                room -= length;
            }
        }
    }

    /**
     * Has the thread that reads the last of these bytes of the buffer go on with an action. Call it
     * before the fetch is started, and only for bytes that the ranges cover.
     */
    public void whenRead(long offset, long length, Runnable action) {
        Collection<Share> needed = shares.subMap(shares.floorKey(offset), offset + length).values();
        AtomicInteger unread = new AtomicInteger(needed.size());
        for (Share share : needed) {
            share.listeners()
                    .add(
                            () -> {
                                if (unread.decrementAndGet() == 0) {
                                    action.run();
                                }
                            });
        }
    }

    void start(ParallelReads reads) {
        shares.values().forEach(share -> reads.submit(share.file().path(), () -> read(share)));
    }

    private void read(Share share) {
        try (ByteSource source = Storage.open(share.file())) {
            for (FileRange range : share.ranges()) {
                source.read(range.position(), buffer.window(range.offset(), (int) range.length()));
            }
        } catch (IOException e) {
            throw new FileReadException(share.file().path(), "reading its data failed", e);
        }
        share.listeners().forEach(Runnable::run);
    }
}
