/**
 * The shuffle service that users name in Flink's configuration. It wraps Netty's, and adds a store
 * in which the batches of an exchange wait for their readers.
 */
@NullMarked
package io.flinkgpu.shuffle;

import org.jspecify.annotations.NullMarked;
