package io.flinkgpu.formats.parquet;

import io.flinkgpu.formats.loader.TestBuffers;
import io.flinkgpu.formats.scan.FileScan;
import io.flinkgpu.runtime.engine.host.HostEngine;
import io.flinkgpu.runtime.testing.TestContext;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;

class HostParquetCacheTest extends ParquetCacheContract {
    @TempDir Path scratch;

    @Override
    TestContext newContext() {
        return TestContext.caching(new HostEngine(1L << 30));
    }

    @Override
    FileScan adapt(ParquetScan scan) {
        return StockDecoder.into(scan, new TestBuffers(), scratch, (file, rows) -> {});
    }
}
