/**
 * The {@link io.flinkgpu.runtime.engine.Engine} interface, which lists the operations on columns
 * that steps are built from, and the types of its arguments. The subpackages implement it on the
 * GPU and on the CPU.
 */
@NullMarked
package io.flinkgpu.runtime.engine;

import org.jspecify.annotations.NullMarked;
