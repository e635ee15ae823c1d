/**
 * Works out what stock Flink would do with its own plan, where that shows in the answer: the order
 * of rows, the choice among ties, and a timestamp's finer digits. The results reach the passes as
 * facts in each node's origin.
 */
@NullMarked
package io.flinkgpu.planner.analysis;

import org.jspecify.annotations.NullMarked;
