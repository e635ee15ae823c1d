package io.flinkgpu.cli;

import io.flinkgpu.benchmarks.lakehouse.LakehouseWorkload;
import io.flinkgpu.benchmarks.lakehouse.TableFormat;
import io.flinkgpu.benchmarks.run.Contender;
import io.flinkgpu.benchmarks.run.Workload;
import io.flinkgpu.benchmarks.tpch.TpchWorkload;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code flink-gpu bench lakehouse}, which times writes, and a scan that has to merge. */
@Command(
        name = "lakehouse",
        description =
                "Writes TPC-H's line items to each table format, and scans a Paimon table that has updates.")
final class LakehouseCommand extends WorkloadCommand {
    @Mixin ScaleOption scale = new ScaleOption();

    @Option(
            names = "--table-format",
            split = ",",
            paramLabel = "NAME",
            description = "Some of parquet, paimon and iceberg. Default: all.")
    List<TableFormat> formats = List.of(TableFormat.values());

    @Override
    List<Workload> prepare() {
        Workload tpch =
                TpchWorkload.prepare(
                        data == null ? TpchWorkload.defaultDirectory(scale.factor) : data,
                        scale.factor,
                        List.of());
        // Only Paimon's own writer can write the table with a primary key.
        return List.of(
                LakehouseWorkload.prepare(
                        tpch, formats.stream().distinct().toList(), warehouse(Contender.FLINK)));
    }
}
