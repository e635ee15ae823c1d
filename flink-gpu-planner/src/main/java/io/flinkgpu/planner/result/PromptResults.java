package io.flinkgpu.planner.result;

import static java.util.Objects.requireNonNull;

import org.apache.flink.annotation.Internal;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.table.api.internal.ResultProvider;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.utils.print.RowDataToStringConverter;
import org.apache.flink.types.Row;
import org.apache.flink.util.CloseableIterator;
import org.jspecify.annotations.Nullable;

/**
 * Gives a query's rows to the client as soon as they are ready. Flink's client asks for them every
 * 100 ms, which is a large share of a short query. This wrapper holds back the first request until
 * it will succeed, which is when the job has ended or its sink has rows.
 */
@Internal
public final class PromptResults implements ResultProvider {
    private final ResultProvider flink;
    private final String sinkUid;
    private @Nullable ResultWatch watch;

    /**
     * @param sinkUid the uid of the transformation that collects the rows
     */
    public PromptResults(ResultProvider flink, String sinkUid) {
        this.flink = flink;
        this.sinkUid = sinkUid;
    }

    @Override
    public ResultProvider setJobClient(JobClient job) {
        flink.setJobClient(job);
        watch = new ResultWatch(job, sinkUid);
        return this;
    }

    @Override
    public CloseableIterator<RowData> toInternalIterator() {
        return whenReady(flink.toInternalIterator());
    }

    @Override
    public CloseableIterator<Row> toExternalIterator() {
        return whenReady(flink.toExternalIterator());
    }

    @Override
    public RowDataToStringConverter getRowDataStringConverter() {
        return flink.getRowDataStringConverter();
    }

    @Override
    public boolean isFirstRowReady() {
        requireNonNull(watch, "The job has not started").await();
        return flink.isFirstRowReady();
    }

    @Override
    public void reset() {
        flink.reset();
    }

    private <T> CloseableIterator<T> whenReady(CloseableIterator<T> rows) {
        ResultWatch ofThisJob = requireNonNull(watch, "The job has not started");
        return new CloseableIterator<>() {
            @Override
            public boolean hasNext() {
                ofThisJob.await();
                return rows.hasNext();
            }

            @Override
            public T next() {
                ofThisJob.await();
                return rows.next();
            }

            @Override
            public void close() throws Exception {
                ofThisJob.stop();
                rows.close();
            }
        };
    }
}
