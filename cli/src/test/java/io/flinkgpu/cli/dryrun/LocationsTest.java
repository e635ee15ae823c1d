package io.flinkgpu.cli.dryrun;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;

class LocationsTest {
    @Test
    void aFolderOverlapsItselfAndItsContentsHoweverItIsWritten() {
        assertThat(Locations.overlap("/data/t", "file:///data/t/")).isTrue();
        assertThat(Locations.overlap("file:/data/t/day=1", "/data/./t")).isTrue();
        assertThat(Locations.overlap("t", Path.of("t").toUri().toString())).isTrue();
        assertThat(Locations.overlap("s3://lake/t", "s3a://lake/")).isTrue();
        assertThat(Locations.overlap("/data/t", "/data/t2")).isFalse();
        assertThat(Locations.overlap("s3://lake/t", "s3://pond/t")).isFalse();
        assertThat(Locations.overlap("s3://lake", "s3://pond")).isFalse();
    }
}
