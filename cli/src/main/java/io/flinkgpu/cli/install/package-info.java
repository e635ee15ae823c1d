/** Puts the plugin into a Flink installation, and takes it out again. */
@NullMarked
package io.flinkgpu.cli.install;

import org.jspecify.annotations.NullMarked;
