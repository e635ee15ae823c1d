/** Everyday batch work over a shop's clickstream: its data and its queries. */
@NullMarked
package io.flinkgpu.benchmarks.everyday;

import org.jspecify.annotations.NullMarked;
