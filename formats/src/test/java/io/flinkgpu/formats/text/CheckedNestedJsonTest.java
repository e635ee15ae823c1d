package io.flinkgpu.formats.text;

/** The GPU's route without a GPU. */
class CheckedNestedJsonTest extends NestedJsonContract {}
