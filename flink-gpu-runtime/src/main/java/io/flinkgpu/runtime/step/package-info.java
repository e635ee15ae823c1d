/**
 * The {@link io.flinkgpu.runtime.step.Step} interface, which every relational operator of the
 * plugin implements, and the building blocks that steps share.
 */
@NullMarked
package io.flinkgpu.runtime.step;

import org.jspecify.annotations.NullMarked;
