package io.flinkgpu.shuffle.block;

import org.apache.flink.annotation.Internal;
import org.apache.flink.api.common.serialization.SerializerConfig;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeutils.TypeSerializer;

/** Flink's type information for a stream of {@link Block}s. */
@Internal
public final class BlockTypeInfo extends TypeInformation<Block> {
    public static final BlockTypeInfo INSTANCE = new BlockTypeInfo();

    private static final long serialVersionUID = 1L;

    private BlockTypeInfo() {}

    @Override
    public boolean isBasicType() {
        return false;
    }

    @Override
    public boolean isTupleType() {
        return false;
    }

    @Override
    public int getArity() {
        return 1;
    }

    @Override
    public int getTotalFields() {
        return 1;
    }

    @Override
    public Class<Block> getTypeClass() {
        return Block.class;
    }

    @Override
    public boolean isKeyType() {
        return false;
    }

    @Override
    public TypeSerializer<Block> createSerializer(SerializerConfig config) {
        return BlockSerializer.INSTANCE;
    }

    @Override
    public boolean canEqual(Object other) {
        return other instanceof BlockTypeInfo;
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof BlockTypeInfo;
    }

    @Override
    public int hashCode() {
        return Block.class.getName().hashCode();
    }

    @Override
    public String toString() {
        return "Block";
    }
}
