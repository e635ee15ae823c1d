/** Follows the definitions of a script without changing any catalog or table of the user. */
@NullMarked
package io.flinkgpu.cli.dryrun;

import org.jspecify.annotations.NullMarked;
