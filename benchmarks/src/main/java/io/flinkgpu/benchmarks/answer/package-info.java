/**
 * Holds the rows that a benchmark's query returned, and checks them against another system's rows.
 */
@NullMarked
package io.flinkgpu.benchmarks.answer;

import org.jspecify.annotations.NullMarked;
