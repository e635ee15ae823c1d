/**
 * Finds the rows of CSV text and checks them. The GPU decodes the plain rows, and Flink's reader
 * the odd ones.
 */
@NullMarked
package io.flinkgpu.formats.text.csv;

import org.jspecify.annotations.NullMarked;
