/** Reports a benchmark's results, as text for people and as JSON for programs. */
@NullMarked
package io.flinkgpu.benchmarks.report;

import org.jspecify.annotations.NullMarked;
