/** The steps for ORDER BY, top-N and LIMIT, and the external sort behind them. */
@NullMarked
package io.flinkgpu.runtime.sort;

import org.jspecify.annotations.NullMarked;
