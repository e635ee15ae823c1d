/** Gives a table to the user's code as cuDF tables that stay in GPU memory. */
@NullMarked
package io.flinkgpu.handoff.cudf;

import org.jspecify.annotations.NullMarked;
