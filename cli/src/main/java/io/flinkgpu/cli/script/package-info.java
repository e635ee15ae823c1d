/**
 * Reads files of SQL statements, and runs or plans them for {@code flink-gpu sql} and {@code
 * explain}.
 */
@NullMarked
package io.flinkgpu.cli.script;

import org.jspecify.annotations.NullMarked;
