package io.flinkgpu.formats.sink;

import io.flinkgpu.formats.time.DefaultZone;
import io.flinkgpu.runtime.testing.TestContext;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** Gives tests of cuDF's writers a GPU, a folder and a zone of their own. */
abstract class CudfWritingHarness {
    @TempDir Path folder;
    final DefaultZone zone = new DefaultZone("UTC");
    TestContext context;

    @BeforeEach
    void openContext() {
        context = TestContext.cudf();
    }

    @AfterEach
    void checkLeaks() {
        zone.close();
        if (context != null) {
            context.close();
        }
    }
}
