/**
 * The interfaces that tables and file formats implement for a scan, and the records that they
 * exchange. Start with {@link io.flinkgpu.formats.scan.ScanTable} and {@link
 * io.flinkgpu.formats.scan.FileScan}.
 */
@NullMarked
package io.flinkgpu.formats.scan;

import org.jspecify.annotations.NullMarked;
