/** Reads and runs files of SQL statements. */
@NullMarked
package io.flinkgpu.cli.script;

import org.jspecify.annotations.NullMarked;
