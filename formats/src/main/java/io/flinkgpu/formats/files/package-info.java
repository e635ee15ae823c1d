/**
 * The basic types for reading any file: its description from a listing, access to ranges of its
 * bytes, and the threads that read in parallel.
 */
@NullMarked
package io.flinkgpu.formats.files;

import org.jspecify.annotations.NullMarked;
