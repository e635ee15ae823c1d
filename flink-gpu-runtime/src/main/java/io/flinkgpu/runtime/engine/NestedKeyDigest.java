package io.flinkgpu.runtime.engine;

import org.apache.flink.annotation.Internal;

/**
 * Defines the BIGINT that is hashed in place of a nested key when rows are partitioned. cuDF's own
 * hash of a nested value depends on whether its batch has a NULL, so it could send equal keys to
 * different partitions.
 *
 * <p>The digest of NULL is 0. Any other value first gives a sum:
 *
 * <ul>
 *   <li>a number, its lowest 64 bits;
 *   <li>a string, the first eight hexadecimal digits of its MD5, read as the bytes of a number.
 *       cuDF gives no quicker hash as a column;
 *   <li>a list, its length plus the digests of its elements;
 *   <li>a row, for each field in turn, the sum so far times the multiplier plus the field's digest.
 * </ul>
 *
 * <p>With {@code p} as that sum times the multiplier, the digest is {@code p ^ (p >> 32)}.
 */
@Internal
public final class NestedKeyDigest {
    public static final long MULTIPLIER = 0x9E37_79B9_7F4A_7C15L;

    private NestedKeyDigest() {}
}
