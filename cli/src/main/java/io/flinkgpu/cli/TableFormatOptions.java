package io.flinkgpu.cli;

import io.flinkgpu.benchmarks.lakehouse.TableFormat;
import io.flinkgpu.benchmarks.lakehouse.Warehouse;
import io.flinkgpu.benchmarks.run.Contender;
import io.flinkgpu.benchmarks.run.Workload;
import java.util.List;
import java.util.function.Function;
import picocli.CommandLine.Option;

/** The command-line options that run a benchmark's queries on Paimon or Iceberg tables. */
final class TableFormatOptions {
    /** Who loads the tables. */
    enum Writer {
        PLUGIN,
        FLINK
    }

    @Option(
            names = "--table-format",
            split = ",",
            paramLabel = "NAME",
            description =
                    "Run on each of these in turn: parquet, paimon, iceberg. Default: parquet.")
    List<TableFormat> formats = List.of(TableFormat.PARQUET);

    @Option(
            names = "--table-writer",
            paramLabel = "NAME",
            description =
                    "Who loads Paimon's and Iceberg's tables: plugin or flink. Default: plugin.")
    Writer writer = Writer.PLUGIN;

    /**
     * A workload for each format. Beside another format, Parquet is loaded in the same way as that
     * is, so that their files differ as little as they can.
     */
    List<Workload> apply(Workload generated, Function<Contender, Warehouse> warehouses) {
        if (formats.stream().allMatch(TableFormat.PARQUET::equals)) {
            return List.of(generated);
        }
        Warehouse warehouse = warehouses.apply(Contender.valueOf(writer.name()));
        return formats.stream()
                .distinct()
                .map(format -> warehouse.copy(generated, format))
                .toList();
    }
}
