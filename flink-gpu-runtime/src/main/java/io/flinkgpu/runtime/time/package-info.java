/** Time zones as tables of their transitions. */
@NullMarked
package io.flinkgpu.runtime.time;

import org.jspecify.annotations.NullMarked;
