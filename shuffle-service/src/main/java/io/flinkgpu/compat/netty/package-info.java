/**
 * The shuffle service's use of Flink's shaded Netty, whose API differs between versions of Flink.
 * That is mainly the TCP transport, which also takes Flink's internal TLS settings.
 */
@NullMarked
package io.flinkgpu.compat.netty;

import org.jspecify.annotations.NullMarked;
