/** Runs the queries of a script with and without the plugin, and says whether they agree. */
@NullMarked
package io.flinkgpu.cli.compare;

import org.jspecify.annotations.NullMarked;
