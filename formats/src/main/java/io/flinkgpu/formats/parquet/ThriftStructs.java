package io.flinkgpu.formats.parquet;

import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import shaded.parquet.org.apache.thrift.TConfiguration;
import shaded.parquet.org.apache.thrift.TException;
import shaded.parquet.org.apache.thrift.protocol.TCompactProtocol;
import shaded.parquet.org.apache.thrift.protocol.TProtocolUtil;
import shaded.parquet.org.apache.thrift.transport.TIOStreamTransport;

/** Parquet's parser allocates a list by the size that it claims, before it reads an element. */
final class ThriftStructs {
    /** Parquet's copy of Thrift lacks the class with this type code. */
    private static final byte STRUCT = 12;

    private ThriftStructs() {}

    /**
     * The same bytes, once it is known that they hold what their struct claims.
     *
     * @param length how many there are
     */
    static InputStream checked(InputStream struct, int length) throws IOException {
        InputStream bytes = struct.markSupported() ? struct : new BufferedInputStream(struct);
        bytes.mark(length);
        TConfiguration limits = TConfiguration.custom().setMaxMessageSize(length).build();
        try {
            TProtocolUtil.skip(
                    new TCompactProtocol(new TIOStreamTransport(limits, bytes)),
                    STRUCT,
                    limits.getRecursionLimit());
        } catch (TException e) {
            throw new IOException("The bytes do not hold a whole Thrift struct", e);
        }
        bytes.reset();
        return bytes;
    }
}
