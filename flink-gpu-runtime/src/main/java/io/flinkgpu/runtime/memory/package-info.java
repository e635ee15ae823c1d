/**
 * What a step needs to know about memory: its task's budget, handles on batches that can be
 * spilled, and retries after a failed allocation.
 */
@NullMarked
package io.flinkgpu.runtime.memory;

import org.jspecify.annotations.NullMarked;
