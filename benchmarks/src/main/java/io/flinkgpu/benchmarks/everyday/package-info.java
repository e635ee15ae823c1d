/**
 * The data and queries of {@code bench everyday}: common batch work over a shop's clickstream, with
 * text, JSON and nested columns.
 */
@NullMarked
package io.flinkgpu.benchmarks.everyday;

import org.jspecify.annotations.NullMarked;
