/**
 * The record that an exchange sends through Flink's network, which is a batch's bytes or a handle
 * on a stored batch, and its serializer.
 */
@NullMarked
package io.flinkgpu.shuffle.block;

import org.jspecify.annotations.NullMarked;
