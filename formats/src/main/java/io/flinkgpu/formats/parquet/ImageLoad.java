package io.flinkgpu.formats.parquet;

import io.flinkgpu.formats.files.ByteSource;
import io.flinkgpu.formats.files.DataFile;
import io.flinkgpu.formats.files.FileReadException;
import io.flinkgpu.formats.files.ParallelReads;
import io.flinkgpu.formats.parquet.ImageLayout.Range;
import io.flinkgpu.runtime.batch.Scope;
import io.flinkgpu.runtime.memory.Reservation;
import io.flinkgpu.runtime.memory.TaskMemory;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;

/** The body of an image, from the start of its parallel reads until it is freed. */
final class ImageLoad implements AutoCloseable {
    /** What one thread reads at a time: enough to repay opening a file, and quick to cancel. */
    private static final int READ_BYTES = 4 << 20;

    private final ImageLayout layout;
    private final ImageDecoder.Body body;
    private final ParallelReads reads;
    private final PageChecks checks;
    private final Scope owned;

    /** Takes over the reservation, even if it fails. */
    ImageLoad(ImageLayout layout, ImageDecoder decoder, Reservation reservation) {
        this.layout = layout;
        try (Scope scope = new Scope()) {
            scope.own(reservation);
            body = scope.own(decoder.allocate(layout.bodyBytes()));
            reads = scope.own(new ParallelReads());
            body.window(0, ParquetFooters.MAGIC.length())
                    .put(ParquetFooters.MAGIC.getBytes(StandardCharsets.US_ASCII));
            List<List<Range>> shares = shares(layout.ranges());
            checks =
                    new PageChecks(
                            layout,
                            body,
                            shares.stream().map(share -> share.get(0).offset()).toList());
            for (List<Range> share : shares) {
                reads.submit(share.get(0).file().path(), () -> read(share));
            }
            owned = scope.transfer();
        }
    }

    /** Cuts and groups ranges into the work of single threads, each within one file. */
    private static List<List<Range>> shares(List<Range> ranges) {
        List<List<Range>> shares = new ArrayList<>();
        DataFile file = null;
        long room = 0;
        for (Range range : ranges) {
            for (long done = 0; done < range.length(); ) {
                // Requests to another machine should wait side by side.
                if (room == 0
                        || !range.file().equals(file)
                        || ParallelReads.isRemote(range.file().path())) {
                    shares.add(new ArrayList<>());
                    file = range.file();
                    room = READ_BYTES;
                }
                long length = Math.min(room, range.length() - done);
                shares.get(shares.size() - 1)
                        .add(
                                new Range(
                                        range.file(),
                                        range.position() + done,
                                        length,
                                        range.offset() + done));
                done += length;
                room -= length;
            }
        }
        return shares;
    }

    private void read(List<Range> share) {
        DataFile file = share.get(0).file();
        try (ByteSource source = ByteSource.open(file)) {
            for (Range range : share) {
                source.read(range.position(), body.window(range.offset(), (int) range.length()));
            }
        } catch (IOException e) {
            throw new FileReadException(file.path(), "reading its column chunks failed", e);
        }
        checks.pieceRead(share.get(0).offset());
    }

    ImageLayout layout() {
        return layout;
    }

    /** Waits for the reads, without the permit. The body is borrowed. */
    ImageDecoder.Body await(TaskMemory memory) {
        if (!reads.isDone()) {
            memory.releasePermit();
        }
        reads.await();
        return body;
    }

    /** As {@link PageChecks#require}. */
    void checkPages(int from, int to) {
        checks.require(from, to);
    }

    @Override
    public void close() {
        owned.close();
    }
}
