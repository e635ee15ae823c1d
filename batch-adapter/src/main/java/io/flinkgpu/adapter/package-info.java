/**
 * The steps that turn Flink's rows into batches at the start of a stage, and batches into rows at
 * its end.
 */
@NullMarked
package io.flinkgpu.adapter;

import org.jspecify.annotations.NullMarked;
