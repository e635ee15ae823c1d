/**
 * Runs a benchmark's queries on the plugin and on the systems that it is compared with, times them
 * and checks their answers.
 */
@NullMarked
package io.flinkgpu.benchmarks.run;

import org.jspecify.annotations.NullMarked;
