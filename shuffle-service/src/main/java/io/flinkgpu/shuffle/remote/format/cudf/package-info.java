/** The format in which blocks travel from one GPU's memory to another's. */
@NullMarked
package io.flinkgpu.shuffle.remote.format.cudf;

import org.jspecify.annotations.NullMarked;
