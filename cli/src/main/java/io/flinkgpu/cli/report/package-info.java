/** The plans of a script, with or without measurements, as text, JSON and HTML. */
@NullMarked
package io.flinkgpu.cli.report;

import org.jspecify.annotations.NullMarked;
