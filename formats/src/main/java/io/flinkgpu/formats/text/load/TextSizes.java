package io.flinkgpu.formats.text.load;

import org.apache.flink.annotation.Internal;

/**
 * The sizes, in bytes, of the units in which a task reads text.
 *
 * @param load what the GPU decodes at a time
 * @param block what one thread checks at a time, and how far a range is read beyond its end, to
 *     finish its last row
 */
@Internal
public record TextSizes(int load, int block) {
    private static final int MIN_LOAD_BYTES = 4 << 10;

    /** Each load costs the GPU some milliseconds, however small it is. */
    private static final int MAX_LOAD_BYTES = 128 << 20;

    /** cuDF's CSV reader needs several times its input in device memory. */
    private static final int LOADS_IN_BATCH = 4;

    private static final int MAX_BLOCK_BYTES = 1 << 20;
    private static final int MIN_BLOCKS_IN_LOAD = 8;
    private static final int PIECES_IN_LOAD = 4;

    public static TextSizes forBatches(long targetBatchBytes) {
        long wanted = Math.min(MAX_LOAD_BYTES, targetBatchBytes / LOADS_IN_BATCH);
        int load = (int) Math.max(MIN_LOAD_BYTES, wanted);
        return new TextSizes(load, Math.min(MAX_BLOCK_BYTES, load / MIN_BLOCKS_IN_LOAD));
    }

    /** The least that is loaded, where host memory is short. */
    int piece() {
        return load / PIECES_IN_LOAD;
    }
}
