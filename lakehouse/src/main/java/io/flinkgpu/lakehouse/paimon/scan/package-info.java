/** Says what Paimon's source would read. */
@NullMarked
package io.flinkgpu.lakehouse.paimon.scan;

import org.jspecify.annotations.NullMarked;
