/**
 * Opens a file wherever it is stored, and caches what was read from a file for as long as the file
 * is proven to be unchanged.
 */
@NullMarked
package io.flinkgpu.formats.storage;

import org.jspecify.annotations.NullMarked;
