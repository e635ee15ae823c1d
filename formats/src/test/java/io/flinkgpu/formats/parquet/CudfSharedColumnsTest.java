package io.flinkgpu.formats.parquet;

import io.flinkgpu.runtime.testing.TestContext;
import org.junit.jupiter.api.Tag;

@Tag("gpu")
class CudfSharedColumnsTest extends SharedColumnsContract {
    @Override
    TestContext newContext() {
        return TestContext.cudf();
    }
}
