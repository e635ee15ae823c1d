package io.flinkgpu.formats.arrow;

import io.flinkgpu.runtime.testing.TestContext;
import org.junit.jupiter.api.Tag;

@Tag("gpu")
class CudfNestedArrowTest extends NestedArrowContract {
    @Override
    TestContext newContext() {
        return TestContext.cudf();
    }
}
