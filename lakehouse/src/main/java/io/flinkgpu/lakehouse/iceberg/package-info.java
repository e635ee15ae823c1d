/**
 * The adapter for Apache Iceberg. Only {@link io.flinkgpu.lakehouse.connector.Connector} loads it.
 */
@NullMarked
package io.flinkgpu.lakehouse.iceberg;

import org.jspecify.annotations.NullMarked;
