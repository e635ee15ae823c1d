/**
 * Everything that can break with another version of Flink although it is no public API: reflection,
 * the libraries that Flink shades, and classes that only some versions have. No other package may
 * use these, so support for a new version starts here.
 *
 * <p>Four sub-packages lie in other modules, because they need classes that this one cannot see:
 *
 * <ul>
 *   <li>{@code compat.netty}, in the shuffle service, uses Flink's shaded Netty.
 *   <li>{@code compat.client}, in the planner, reaches into Flink's REST client.
 *   <li>{@code compat.loader}, in the planner, reaches into Flink's planner-loader.
 *   <li>{@code compat.planner}, in the planner, uses Calcite. Flink hides Calcite in a class loader
 *       of its own, so these classes have to be defined by a child of that loader, and only the
 *       planner may use them. All the others belong to the application's loader.
 * </ul>
 */
@NullMarked
package io.flinkgpu.compat;

import org.jspecify.annotations.NullMarked;
