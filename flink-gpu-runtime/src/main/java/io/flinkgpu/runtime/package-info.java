/**
 * The owner of a TaskManager's state: its engines, its memory budgets, and the caches that its
 * tasks share.
 */
@NullMarked
package io.flinkgpu.runtime;

import org.jspecify.annotations.NullMarked;
