/**
 * What the checks of CSV and JSON share: a table's format options, fast searches in bytes, and the
 * spellings of a value that Flink and cuDF read alike.
 */
@NullMarked
package io.flinkgpu.formats.text.syntax;

import org.jspecify.annotations.NullMarked;
