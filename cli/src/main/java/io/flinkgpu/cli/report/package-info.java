/**
 * The reports of {@code explain} and {@code sql --profile}: a script's plans, with or without
 * measurements, as text, JSON or HTML.
 */
@NullMarked
package io.flinkgpu.cli.report;

import org.jspecify.annotations.NullMarked;
