package io.flinkgpu.formats.source;

import io.flinkgpu.formats.scan.ScanSplit;
import org.apache.flink.api.common.serialization.SerializerConfig;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.java.typeutils.GenericTypeInfo;
import org.apache.flink.core.io.SimpleVersionedSerializerTypeSerializerProxy;

/**
 * Flink's type information for splits as records. Without it, Flink would serialize them with Kryo.
 */
final class ScanSplitTypeInfo extends GenericTypeInfo<ScanSplit> {
    private static final long serialVersionUID = 1L;

    ScanSplitTypeInfo() {
        super(ScanSplit.class);
    }

    @Override
    public TypeSerializer<ScanSplit> createSerializer(SerializerConfig config) {
        return new SimpleVersionedSerializerTypeSerializerProxy<>(ScanSplitSerializer::new);
    }
}
