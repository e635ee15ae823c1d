/**
 * Keeps the blocks that a TaskManager's tasks have written until Flink releases them, and connects
 * that store to other TaskManagers.
 */
@NullMarked
package io.flinkgpu.shuffle.store;

import org.jspecify.annotations.NullMarked;
