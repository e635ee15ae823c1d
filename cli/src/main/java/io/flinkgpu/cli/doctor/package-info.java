/**
 * The checks behind {@code flink-gpu doctor}, which say whether a machine and a Flink installation
 * can run the plugin, and how to mend them.
 */
@NullMarked
package io.flinkgpu.cli.doctor;

import org.jspecify.annotations.NullMarked;
