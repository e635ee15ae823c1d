package io.flinkgpu.runtime.stage;

import java.io.Serializable;
import org.apache.flink.annotation.Internal;

/**
 * Names the plan node that a step belongs to, for metrics and reports. A node may have several
 * steps in a row.
 *
 * @param node the number after the node's name in Flink's operator names
 * @param timed false for a step that takes single rows, where reading the clock costs as much as
 *     the work
 */
@Internal
public record StepLabel(int node, String name, String description, boolean timed)
        implements Serializable {}
