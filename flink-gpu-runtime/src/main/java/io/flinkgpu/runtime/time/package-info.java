/** Time zones as tables of the instants at which their offsets change, which a GPU can search. */
@NullMarked
package io.flinkgpu.runtime.time;

import org.jspecify.annotations.NullMarked;
