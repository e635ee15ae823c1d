package io.flinkgpu.formats.parquet;

import io.flinkgpu.runtime.testing.TestContext;
import org.junit.jupiter.api.Tag;

@Tag("gpu")
class CudfParquetCacheTest extends ParquetCacheContract {
    @Override
    TestContext newContext() {
        return TestContext.caching(TestContext.cudfEngine());
    }
}
