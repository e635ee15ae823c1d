/**
 * Lists the files of a table of Flink's filesystem connector, as a {@link
 * io.flinkgpu.formats.scan.ScanTable}. Paimon and Iceberg tables are in the lakehouse module.
 */
@NullMarked
package io.flinkgpu.formats.table;

import org.jspecify.annotations.NullMarked;
