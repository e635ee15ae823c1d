package io.flinkgpu.runtime.engine.cudf.kernel;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinkgpu.runtime.signature.Signatures;
import org.junit.jupiter.api.Test;

/** Holds signatures and kernels together, without a GPU. */
class KernelTablesTest {
    @Test
    void everySignatureHasAKernelAndEveryKernelASignature() {
        assertThat(Kernels.BY_SIGNATURE.keySet())
                .containsExactlyInAnyOrderElementsOf(Signatures.all());
    }
}
