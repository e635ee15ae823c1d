/**
 * The flink-gpu command: {@link io.flinkgpu.cli.Main}, one class for each subcommand, and the
 * options that they share.
 */
@NullMarked
package io.flinkgpu.cli;

import org.jspecify.annotations.NullMarked;
