/**
 * Reaches by reflection into flink-table-planner-loader, which hides Flink's planner in a class
 * loader of its own. These classes load without Calcite.
 */
@NullMarked
package io.flinkgpu.compat.loader;

import org.jspecify.annotations.NullMarked;
