/**
 * Holds the objects that tasks share, such as caches and thread pools, in place of static fields.
 */
@NullMarked
package io.flinkgpu.runtime.service;

import org.jspecify.annotations.NullMarked;
