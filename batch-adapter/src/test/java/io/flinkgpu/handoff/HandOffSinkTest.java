package io.flinkgpu.handoff;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flinkgpu.runtime.step.TerminalFactory;
import java.io.ObjectInputStream;
import org.apache.flink.util.InstantiationUtil;
import org.junit.jupiter.api.Test;

class HandOffSinkTest {
    /** Stands for a consumer of cuDF's tables in a process without cuDF. */
    private static final class Unloadable implements BatchConsumer<Object> {
        private static final long serialVersionUID = 1L;

        @Override
        public void accept(Object batch) {}

        private void readObject(ObjectInputStream input) throws ClassNotFoundException {
            throw new ClassNotFoundException("ai.rapids.cudf.Table");
        }
    }

    @Test
    void aJobManagerReadsTheJobWithoutTheConsumersClasses() throws Exception {
        HandOffSink<Object> sink =
                new HandOffSink<>(new Unloadable(), context -> (batch, consumer) -> batch.close());

        assertThatThrownBy(() -> InstantiationUtil.clone(sink.consumer()))
                .isInstanceOf(ClassNotFoundException.class);
        assertThat(InstantiationUtil.clone(sink.terminal())).isInstanceOf(TerminalFactory.class);
    }
}
