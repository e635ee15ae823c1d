/**
 * Gives a table's rows to the user's code as columns, inside the TaskManagers. Users call {@link
 * io.flinkgpu.handoff.ArrowHandOff} and implement {@link io.flinkgpu.handoff.BatchConsumer}; the
 * other classes are the table sink behind them.
 */
@NullMarked
package io.flinkgpu.handoff;

import org.jspecify.annotations.NullMarked;
