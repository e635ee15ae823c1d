package io.flinkgpu.cli;

import picocli.CommandLine.Option;

/** The command-line option {@code --scale}, which sets the size of TPC-H's or TPC-DS's data. */
final class ScaleOption {
    @Option(
            names = "--scale",
            required = true,
            paramLabel = "N",
            description = "The scale factor; 1 is about 300 MB of Parquet.")
    double factor;
}
