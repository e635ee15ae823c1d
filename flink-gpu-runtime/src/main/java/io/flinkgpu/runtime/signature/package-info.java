/**
 * Says which function calls have a GPU kernel, with one enum for each family of functions. The
 * planner reads these tables without loading cuDF.
 */
@NullMarked
package io.flinkgpu.runtime.signature;

import org.jspecify.annotations.NullMarked;
