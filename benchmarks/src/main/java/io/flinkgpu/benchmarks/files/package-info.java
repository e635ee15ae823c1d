/**
 * The benchmark behind {@code bench files}, which times scans of each format, small files, writing
 * and S3 against stock Flink.
 */
@NullMarked
package io.flinkgpu.benchmarks.files;

import org.jspecify.annotations.NullMarked;
