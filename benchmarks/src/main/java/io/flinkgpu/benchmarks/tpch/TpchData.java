package io.flinkgpu.benchmarks.tpch;

import static org.apache.flink.util.Preconditions.checkArgument;

import io.flinkgpu.benchmarks.data.DataSet;
import java.nio.file.Path;
import org.apache.flink.annotation.Internal;

/** Generates the TPC-H tables at a given scale as Parquet files. */
@Internal
public final class TpchData {
    private TpchData() {}

    static DataSet at(double scale) {
        checkArgument(
                scale >= 0.001 && Double.isFinite(scale),
                "The TPC-H scale must be at least 0.001, but is %s",
                scale);
        return new DataSet("TPC-H", scale, TpchPart.all(scale));
    }

    /** See {@link DataSet#generate}. */
    public static void generate(Path directory, double scale) {
        at(scale).generate(directory);
    }
}
