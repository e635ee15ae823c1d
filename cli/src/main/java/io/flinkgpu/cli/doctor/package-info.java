/** Checks a machine and a Flink installation, and says how to mend them. */
@NullMarked
package io.flinkgpu.cli.doctor;

import org.jspecify.annotations.NullMarked;
