/** Writes the release tarball during the build. Nothing in this package is shipped. */
@NullMarked
package io.flinkgpu.packaging;

import org.jspecify.annotations.NullMarked;
