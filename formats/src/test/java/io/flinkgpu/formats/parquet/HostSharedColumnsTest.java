package io.flinkgpu.formats.parquet;

import io.flinkgpu.formats.loader.TestBuffers;
import io.flinkgpu.formats.scan.FileScan;
import io.flinkgpu.runtime.testing.TestContext;

class HostSharedColumnsTest extends SharedColumnsContract {
    @Override
    TestContext newContext() {
        return TestContext.host();
    }

    @Override
    FileScan adapt(ParquetScan scan) {
        return StockDecoder.into(scan, new TestBuffers(), folder, (file, rows) -> {});
    }
}
