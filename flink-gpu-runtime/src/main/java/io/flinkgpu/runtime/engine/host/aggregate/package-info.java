/** The aggregate functions of the CPU engine, over groups and over window frames. */
@NullMarked
package io.flinkgpu.runtime.engine.host.aggregate;

import org.jspecify.annotations.NullMarked;
