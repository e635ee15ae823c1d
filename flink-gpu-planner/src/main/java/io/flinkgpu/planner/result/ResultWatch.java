package io.flinkgpu.planner.result;

import java.io.IOException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import org.apache.flink.api.common.typeutils.base.VoidSerializer;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.runtime.operators.coordination.CoordinationRequestGateway;
import org.apache.flink.runtime.scheduler.CoordinatorNotExistException;
import org.apache.flink.streaming.api.operators.collect.CollectCoordinationRequest;
import org.apache.flink.streaming.api.operators.collect.CollectCoordinationResponse;
import org.apache.flink.util.ExceptionUtils;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Polls a job, at short intervals, until it has ended or its sink has rows to collect. It takes no
 * row from the sink, and waits only the first time.
 */
final class ResultWatch {
    private static final Logger LOG = LoggerFactory.getLogger(ResultWatch.class);

    private static final long SHORTEST_PAUSE_MILLIS = 5;
    private static final long FLINKS_PAUSE_MILLIS = 100;

    /** A pause is this fraction of the time waited so far, within the bounds above. */
    private static final long PAUSE_DIVISOR = 30;

    /**
     * The time between two looks at the sink is this fraction of the time waited so far, and at
     * least Flink's pause. The JobManager logs an error for a look that arrives after the job has
     * ended.
     */
    private static final long LOOK_DIVISOR = 10;

    private final JobClient job;
    private final String sinkUid;
    private String sinkVersion = "";
    private volatile boolean over;

    ResultWatch(JobClient job, String sinkUid) {
        this.job = job;
        this.sinkUid = sinkUid;
    }

    /** Any trouble ends the wait, and Flink's own fetching then reports it or tries again. */
    void await() {
        if (over) {
            return;
        }
        try {
            long start = System.nanoTime();
            long nextLook = FLINKS_PAUSE_MILLIS;
            while (!over && !job.getJobStatus().get().isGloballyTerminalState()) {
                long waited = TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - start);
                if (waited >= nextLook) {
                    if (sinkHasRows()) {
                        return;
                    }
                    nextLook = waited + Math.max(FLINKS_PAUSE_MILLIS, waited / LOOK_DIVISOR);
                }
                Thread.sleep(
                        Math.max(
                                SHORTEST_PAUSE_MILLIS,
                                Math.min(FLINKS_PAUSE_MILLIS, waited / PAUSE_DIVISOR)));
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } catch (ExecutionException | IOException | IllegalStateException e) {
            LOG.debug("Stopped watching job {}", job.getJobID(), e);
        } finally {
            over = true;
        }
    }

    void stop() {
        over = true;
    }

    /**
     * A request for offset 0 acknowledges nothing. A sink answers only one that has its version.
     */
    private boolean sinkHasRows() throws InterruptedException, IOException {
        CollectCoordinationResponse response;
        try {
            response =
                    (CollectCoordinationResponse)
                            ((CoordinationRequestGateway) job)
                                    .sendCoordinationRequest(
                                            sinkUid, new CollectCoordinationRequest(sinkVersion, 0))
                                    .get();
        } catch (ExecutionException e) {
            // The adaptive scheduler makes the sink's coordinator late. Anything else is for Flink.
            return ExceptionUtils.findThrowableWithMessage(
                                    e, CoordinatorNotExistException.class.getName())
                            .isEmpty()
                    && ExceptionUtils.findThrowable(e, CoordinatorNotExistException.class)
                            .isEmpty();
        }
        if (!response.getVersion().equals(sinkVersion)) {
            // The sink has just started, and most jobs end a moment later.
            sinkVersion = response.getVersion();
            return false;
        }
        return !response.getResults(VoidSerializer.INSTANCE).isEmpty();
    }
}
