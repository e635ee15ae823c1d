/** Hashes, compares and orders key columns, for the CPU engine's groupings, joins and sorts. */
@NullMarked
package io.flinkgpu.runtime.engine.host.key;

import org.jspecify.annotations.NullMarked;
