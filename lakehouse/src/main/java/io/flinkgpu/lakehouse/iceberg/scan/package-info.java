/**
 * Asks Iceberg which files and deletes a scan has to read, so that the plugin can read them itself.
 */
@NullMarked
package io.flinkgpu.lakehouse.iceberg.scan;

import org.jspecify.annotations.NullMarked;
