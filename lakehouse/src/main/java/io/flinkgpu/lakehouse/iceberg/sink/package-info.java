/** Makes data files for Iceberg's committer. */
@NullMarked
package io.flinkgpu.lakehouse.iceberg.sink;

import org.jspecify.annotations.NullMarked;
