package io.flinkgpu.formats.arrow;

import io.flinkgpu.runtime.testing.TestContext;

class HostNestedArrowTest extends NestedArrowContract {
    @Override
    TestContext newContext() {
        return TestContext.host();
    }
}
