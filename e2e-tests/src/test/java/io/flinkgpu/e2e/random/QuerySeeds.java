package io.flinkgpu.e2e.random;

import java.util.stream.LongStream;

/**
 * A seed for each random query of a test. The property {@code flinkgpu.test.seed} is the first
 * seed, and {@code flinkgpu.test.queries} their number.
 */
final class QuerySeeds {
    private QuerySeeds() {}

    static LongStream of(long defaultCount) {
        long first = Long.getLong("flinkgpu.test.seed", 1);
        return LongStream.range(first, first + Long.getLong("flinkgpu.test.queries", defaultCount));
    }
}
