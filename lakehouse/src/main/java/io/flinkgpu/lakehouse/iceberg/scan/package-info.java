/** Says what Iceberg's source would read. */
@NullMarked
package io.flinkgpu.lakehouse.iceberg.scan;

import org.jspecify.annotations.NullMarked;
