package io.flinkgpu.formats.source;

import org.apache.flink.api.connector.source.SourceEvent;

/**
 * Tells the enumerator in which TaskManager a reader runs. Flink tells it only the host, which has
 * a TaskManager for each of its GPUs.
 */
record ReaderLocation(String taskManager) implements SourceEvent {}
