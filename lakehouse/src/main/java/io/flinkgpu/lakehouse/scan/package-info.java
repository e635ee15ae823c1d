/**
 * Scans of Paimon and Iceberg tables. An adapter says what a connector would read, as a {@link
 * io.flinkgpu.lakehouse.scan.ConnectorScan}. The rest of this package knows neither connector: it
 * maps columns, hands the files to the loader, applies equality deletes and merges versions.
 */
@NullMarked
package io.flinkgpu.lakehouse.scan;

import org.jspecify.annotations.NullMarked;
