package io.flinkgpu.lakehouse.sink;

import io.flinkgpu.lakehouse.connector.Shipped;
import java.io.IOException;
import java.io.Serializable;
import java.io.UncheckedIOException;
import org.apache.flink.annotation.Internal;
import org.apache.flink.api.common.JobID;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.AbstractStreamOperatorFactory;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperatorFactory;
import org.apache.flink.streaming.api.operators.StreamOperator;
import org.apache.flink.streaming.api.operators.StreamOperatorParameters;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/**
 * Runs a connector's committer unless an earlier attempt has committed. A batch job has no
 * checkpoints, so a committer that relies on them would add the same rows again if its task failed
 * just after the commit.
 */
@Internal
public final class CommitOnce<R> extends AbstractStreamOperatorFactory<Void>
        implements OneInputStreamOperatorFactory<R, Void> {
    private static final long serialVersionUID = 1L;

    private final OneInputStreamOperatorFactory<R, Void> committer;
    private final Shipped<History> history;

    /** Looks for this sink's commit in the table. */
    public interface History extends Serializable {
        boolean hasCommitOf(JobID job) throws IOException;
    }

    /**
     * @param history is of an adapter's class
     */
    public CommitOnce(OneInputStreamOperatorFactory<R, Void> committer, History history) {
        this.committer = committer;
        this.history = new Shipped<>(history);
        setChainingStrategy(committer.getChainingStrategy());
    }

    @Override
    @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"}) // Flink's signature.
    public <T extends StreamOperator<Void>> T createStreamOperator(
            StreamOperatorParameters<Void> parameters) {
        try {
            JobID job = parameters.getContainingTask().getEnvironment().getJobID();
            return history.get().hasCommitOf(job)
                    ? (T) new Discard<R>(parameters)
                    : committer.createStreamOperator(parameters);
        } catch (IOException e) {
            throw new UncheckedIOException("Cannot read the table's snapshots", e);
        }
    }

    @Override
    @SuppressWarnings("rawtypes") // Flink's signature.
    public Class<? extends StreamOperator> getStreamOperatorClass(ClassLoader loader) {
        return committer.getStreamOperatorClass(loader);
    }

    private static final class Discard<R> extends AbstractStreamOperator<Void>
            implements OneInputStreamOperator<R, Void> {
        private static final long serialVersionUID = 1L;

        Discard(StreamOperatorParameters<Void> parameters) {
            super(parameters);
        }

        @Override
        public void processElement(StreamRecord<R> committedBefore) {}
    }
}
