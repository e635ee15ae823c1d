/**
 * Scans CSV and JSON lines. cuDF parses much that Flink refuses, and some things differently, so
 * the CPU checks every row before the GPU sees it, and Flink's reader takes what is in doubt. Of
 * JSON, the GPU sees only the values that the query reads.
 */
@NullMarked
package io.flinkgpu.formats.text;

import org.jspecify.annotations.NullMarked;
