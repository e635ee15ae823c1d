/**
 * Checks JSON lines on the CPU, and extracts the values that the query reads as columns of strings.
 * The GPU only converts those strings to their types.
 */
@NullMarked
package io.flinkgpu.formats.text.json;

import org.jspecify.annotations.NullMarked;
