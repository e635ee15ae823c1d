/** Asks Paimon which files a scan has to read, so that the plugin can read them itself. */
@NullMarked
package io.flinkgpu.lakehouse.paimon.scan;

import org.jspecify.annotations.NullMarked;
