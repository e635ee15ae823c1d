package io.flinkgpu.planner.plan.spec;

import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.step.StepFactory;
import java.util.Collections;
import java.util.List;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.LogicalType;

/**
 * Describes one runtime step of a plan node that needs several. An aggregate, for example, computes
 * its arguments, reduces them and computes its results.
 */
@Internal
public sealed interface StepSpec {
    /**
     * A projection that has yet to be compiled. It is left out if it changes nothing.
     *
     * @param names what EXPLAIN calls each output if that has to be evaluated on the host
     */
    record Project(Projection projection, List<String> names, List<LogicalType> inputTypes)
            implements StepSpec {
        /**
         * @param role what EXPLAIN calls all the outputs, such as "an argument"
         */
        public Project(Projection projection, String role, List<LogicalType> inputTypes) {
            this(projection, Collections.nCopies(projection.outputs().size(), role), inputTypes);
        }
    }

    /** A step of the runtime that has no expressions. */
    record Run(StepFactory<Batch> step) implements StepSpec {}
}
