/**
 * Finds the cheapest order in which to join some inputs. It works on a {@link
 * io.flinkgpu.planner.ordering.search.JoinGraph} of plain numbers, and knows nothing of Calcite.
 */
@NullMarked
package io.flinkgpu.planner.ordering.search;

import org.jspecify.annotations.NullMarked;
