/**
 * Reads Flink's physical plan: the types, traits, unique keys and terms of its nodes, and the
 * options and estimates of one planning run. Rules and analyses share these.
 */
@NullMarked
package io.flinkgpu.planner.physical;

import org.jspecify.annotations.NullMarked;
