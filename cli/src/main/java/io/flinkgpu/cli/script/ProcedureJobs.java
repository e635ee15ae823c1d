package io.flinkgpu.cli.script;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutionException;
import org.apache.flink.api.common.JobStatus;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.graph.StreamGraph;
import org.apache.flink.table.api.TableConfig;
import org.apache.flink.table.api.internal.TableEnvironmentInternal;
import org.apache.flink.table.api.internal.TableResultImpl;
import org.apache.flink.table.api.internal.TableResultInternal;
import org.apache.flink.table.operations.ExecutableOperation;
import org.apache.flink.table.resource.ResourceManager;

/**
 * Sends the jobs that a procedure or a catalog starts to the session's cluster, for as long as this
 * object is open. Such code makes its own execution environment, for which Flink would start a
 * second cluster on the same port.
 */
final class ProcedureJobs implements AutoCloseable {
    private final List<JobClient> started = new CopyOnWriteArrayList<>();

    ProcedureJobs(TableEnvironmentInternal session) {
        // Only an operation gets to see the jars that ADD JAR has added.
        session.executeInternal(
                new ExecutableOperation() {
                    @Override
                    public TableResultInternal execute(Context context) {
                        Environment.serve(context, started);
                        return TableResultImpl.TABLE_RESULT_OK;
                    }

                    @Override
                    public String asSummaryString() {
                        return "Serve procedures";
                    }
                });
    }

    /** Waits for those jobs, which the end of the script would otherwise cancel. */
    void await() throws ExecutionException, InterruptedException {
        for (JobClient job : started) {
            try {
                job.getJobExecutionResult().get();
            } catch (ExecutionException e) {
                // A procedure cancels a query once it has the rows that it wants.
                if (job.getJobStatus().get() != JobStatus.CANCELED) {
                    throw e;
                }
            }
        }
    }

    @Override
    public void close() {
        Environment.withdraw();
    }

    /** Flink lets only a subclass choose what getExecutionEnvironment gives. */
    private static final class Environment extends StreamExecutionEnvironment {
        private final List<JobClient> started;

        private Environment(Configuration options, ClassLoader jars, List<JobClient> started) {
            super(options, jars);
            this.started = started;
        }

        static void serve(ExecutableOperation.Context session, List<JobClient> started) {
            initializeContextEnvironment(
                    own -> {
                        TableConfig options = TableConfig.getDefault();
                        options.addConfiguration(
                                Configuration.fromMap(session.getTableConfig().toMap()));
                        options.addConfiguration(own);
                        ResourceManager jars = session.getResourceManager();
                        jars.addJarConfiguration(options);
                        return new Environment(
                                options.getConfiguration(), jars.getUserClassLoader(), started);
                    });
        }

        static void withdraw() {
            resetContextEnvironment();
        }

        @Override
        public JobClient executeAsync(StreamGraph graph) throws Exception {
            JobClient job = super.executeAsync(graph);
            started.add(job);
            return job;
        }
    }
}
