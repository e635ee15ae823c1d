package io.flinkgpu.formats.orc;

import io.flinkgpu.formats.scan.FileScan;
import io.flinkgpu.runtime.testing.TestContext;
import java.io.IOException;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("gpu")
class CudfNestedOrcTest extends NestedOrcContract {
    @Override
    TestContext newContext() {
        return TestContext.cudf();
    }

    @Override
    FileScan.Reader open(OrcScan scan) {
        return scan.open(context);
    }

    @Override
    long decodedRows(long read) {
        return read - context.hostEvaluatedRows();
    }

    @Test
    void decodesTimestamps() throws IOException {
        assertTimestamps();
    }
}
