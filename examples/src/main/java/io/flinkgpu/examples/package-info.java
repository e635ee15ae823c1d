/** Small Table API programs that use the plugin, to copy as the start of your own. */
@NullMarked
package io.flinkgpu.examples;

import org.jspecify.annotations.NullMarked;
