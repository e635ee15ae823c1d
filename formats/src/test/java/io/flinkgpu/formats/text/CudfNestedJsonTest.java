package io.flinkgpu.formats.text;

import org.junit.jupiter.api.Tag;

@Tag("gpu")
class CudfNestedJsonTest extends NestedJsonContract {}
