package io.flinkgpu.examples;

import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.api.EnvironmentSettings;
import org.apache.flink.table.api.Schema;
import org.apache.flink.table.api.Table;
import org.apache.flink.table.api.TableDescriptor;
import org.apache.flink.table.api.TableEnvironment;

/** Declares the table of sales that the example programs read from a folder of Parquet files. */
final class Sales {
    private Sales() {}

    /** The one argument is a folder of Parquet files, such as sql/top-products.sql writes. */
    static Table open(String[] arguments) {
        if (arguments.length != 1) {
            throw new IllegalArgumentException("Give the folder of sales as the one argument");
        }
        TableEnvironment tables = TableEnvironment.create(EnvironmentSettings.inBatchMode());

        Schema columns =
                Schema.newBuilder()
                        .column("sold_on", DataTypes.DATE())
                        .column("quantity", DataTypes.INT())
                        .column("price", DataTypes.DECIMAL(10, 2))
                        .build();
        return tables.from(
                TableDescriptor.forConnector("filesystem")
                        .format("parquet")
                        .option("path", arguments[0])
                        .schema(columns)
                        .build());
    }
}
