package io.flinkgpu.shuffle.remote;

import io.flinkgpu.runtime.batch.Scope;
import io.flinkgpu.shuffle.remote.BlockFormat.Image;
import io.flinkgpu.shuffle.transport.Chunk;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** The images of one transfer, end to end, so that a chunk can hold many or a part of one. */
final class ImageRun<I extends Image> implements AutoCloseable {
    private final BlockFormat format;
    private final List<I> images = new ArrayList<>();
    private long length;

    ImageRun(BlockFormat format) {
        this.format = format;
    }

    BlockFormat format() {
        return format;
    }

    /** Takes over the image. */
    void add(I image) {
        images.add(image);
        length += image.length();
    }

    /** Borrowed. */
    List<I> images() {
        return images;
    }

    long length() {
        return length;
    }

    /** Copies a part of one image to or from a chunk. */
    interface Copy<I> {
        void run(I image, long offset, Chunk chunk, int chunkOffset, int length);
    }

    /** Copies a range of the run to or from the start of the chunk, and waits for that. */
    void copy(long offset, Chunk chunk, int count, Copy<I> copy) {
        Objects.checkFromIndexSize(offset, count, length);
        try {
            long start = 0;
            for (I image : images) {
                long from = Math.max(start, offset);
                long to = Math.min(start + image.length(), offset + count);
                if (from < to) {
                    copy.run(image, from - start, chunk, (int) (from - offset), (int) (to - from));
                }
                start += image.length();
            }
        } finally {
            format.synchronize();
        }
    }

    @Override
    public void close() {
        try (Scope scope = new Scope()) {
            images.forEach(scope::own);
            images.clear();
        }
    }
}
