/** Writes lakehouse tables. The engine encodes data files, and the connector commits them. */
@NullMarked
package io.flinkgpu.lakehouse.sink;

import org.jspecify.annotations.NullMarked;
