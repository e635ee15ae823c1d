package io.flinkgpu.formats.orc;

import io.flinkgpu.formats.scan.FileScan;
import io.flinkgpu.runtime.testing.TestContext;
import org.junit.jupiter.api.Tag;

@Tag("gpu")
class CudfOrcScanTest extends OrcScanContract {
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
}
