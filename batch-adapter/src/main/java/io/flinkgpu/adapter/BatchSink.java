package io.flinkgpu.adapter;

import io.flinkgpu.runtime.step.TerminalFactory;
import org.apache.flink.annotation.Internal;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.streaming.api.datastream.DataStream;

/**
 * A table sink that takes batches instead of rows. It supplies the terminal of the last stage, and
 * the operators that commit what was written.
 */
@Internal
public interface BatchSink<R> {
    TerminalFactory<R> terminal();

    TypeInformation<R> recordType();

    /** Adds what follows the terminal's records, and gives the end of the job. */
    Transformation<?> commit(DataStream<R> records);
}
