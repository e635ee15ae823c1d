/** The kinds of {@link io.flinkgpu.formats.scan.ScanTable}: so far, the filesystem connector's. */
@NullMarked
package io.flinkgpu.formats.table;

import org.jspecify.annotations.NullMarked;
