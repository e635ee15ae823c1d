/**
 * The adapter for Apache Paimon. Only {@link io.flinkgpu.lakehouse.connector.Connector} loads it.
 */
@NullMarked
package io.flinkgpu.lakehouse.paimon;

import org.jspecify.annotations.NullMarked;
