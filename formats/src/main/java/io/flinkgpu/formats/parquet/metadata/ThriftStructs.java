package io.flinkgpu.formats.parquet.metadata;

import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import org.apache.flink.annotation.Internal;
import org.apache.parquet.format.InterningProtocol;
import shaded.parquet.org.apache.thrift.TBase;
import shaded.parquet.org.apache.thrift.TConfiguration;
import shaded.parquet.org.apache.thrift.TException;
import shaded.parquet.org.apache.thrift.protocol.TCompactProtocol;
import shaded.parquet.org.apache.thrift.protocol.TProtocol;
import shaded.parquet.org.apache.thrift.protocol.TProtocolUtil;
import shaded.parquet.org.apache.thrift.transport.TIOStreamTransport;

/**
 * Parses Parquet's Thrift metadata safely. Parquet's own parser allocates a list of the size that
 * the bytes claim before it reads an element, so a damaged file could exhaust the heap.
 */
@Internal
public final class ThriftStructs {
    /** Parquet's copy of Thrift lacks the class with this type code. */
    private static final byte STRUCT = 12;

    private ThriftStructs() {}

    /**
     * Fills an empty struct, once it is known that the bytes hold what it claims.
     *
     * @param length how many bytes there are
     */
    public static <T extends TBase<?, ?>> T read(T struct, InputStream source, int length)
            throws IOException {
        InputStream bytes = source.markSupported() ? source : new BufferedInputStream(source);
        bytes.mark(length);
        try {
            TProtocolUtil.skip(
                    protocol(bytes, length), STRUCT, TConfiguration.DEFAULT_RECURSION_DEPTH);
            bytes.reset();
            struct.read(new InterningProtocol(protocol(bytes, length)));
        } catch (TException e) {
            throw new IOException("The bytes do not hold a whole Thrift struct", e);
        }
        return struct;
    }

    /**
     * The parser ignores the element type that a list claims, so it can meet lists that skipping
     * did not.
     */
    private static TProtocol protocol(InputStream bytes, int length) throws TException {
        TConfiguration limits = TConfiguration.custom().setMaxMessageSize(length).build();
        return new TCompactProtocol(new TIOStreamTransport(limits, bytes), length, length);
    }
}
