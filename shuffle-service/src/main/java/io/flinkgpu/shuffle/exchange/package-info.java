/**
 * The two ends of an exchange between stages: the writer that partitions batches, and the reader
 * that opens them.
 */
@NullMarked
package io.flinkgpu.shuffle.exchange;

import org.jspecify.annotations.NullMarked;
