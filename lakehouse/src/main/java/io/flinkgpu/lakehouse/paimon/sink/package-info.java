/** Makes data files for Paimon's committer. */
@NullMarked
package io.flinkgpu.lakehouse.paimon.sink;

import org.jspecify.annotations.NullMarked;
