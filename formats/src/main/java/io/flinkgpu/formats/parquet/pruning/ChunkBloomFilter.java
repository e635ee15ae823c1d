package io.flinkgpu.formats.parquet.pruning;

import io.flinkgpu.formats.files.ByteSource;
import io.flinkgpu.formats.files.DataFile;
import io.flinkgpu.formats.parquet.metadata.ThriftStructs;
import io.flinkgpu.formats.storage.Storage;
import io.flinkgpu.runtime.expression.Expression.Literal;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.IntBuffer;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.column.values.bloomfilter.BlockSplitBloomFilter;
import org.apache.parquet.column.values.bloomfilter.BloomFilter;
import org.apache.parquet.format.BloomFilterHeader;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.io.api.Binary;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The Bloom filter of a column chunk. It has no checksum, and a lost bit would drop rows, so it is
 * used only if it has the shape of an intact one and holds the values that the chunk is known to
 * have.
 */
final class ChunkBloomFilter implements Predicate<Literal> {
    private static final Logger LOG = LoggerFactory.getLogger(ChunkBloomFilter.class);

    /** That suits a million distinct values at one false match in a hundred. */
    private static final int MOST_BYTES = 2 << 20;

    private static final int MOST_HEADER_BYTES = 64;
    private static final int BLOCK_WORDS = 8;
    private static final int BLOCK_BYTES = BLOCK_WORDS * Integer.BYTES;

    /** How often an intact filter may be taken for one that was overwritten with zeros. */
    private static final double FALSE_ALARMS = 1e-9;

    private final DataFile file;
    private final ColumnChunkMetaData chunk;
    private final LogicalType declared;
    private boolean tried;
    private @Nullable BloomFilter filter;

    /**
     * @param chunk has a least and a greatest value, and Flink reads it as it is stored
     */
    ChunkBloomFilter(DataFile file, ColumnChunkMetaData chunk, LogicalType declared) {
        this.file = file;
        this.chunk = chunk;
        this.declared = declared;
    }

    /** Whether the chunk may hold the value. The first call that needs the filter reads it. */
    @Override
    public boolean test(Literal literal) {
        if (chunk.getBloomFilterOffset() <= 0) {
            return true;
        }
        return PlainEncoding.equalTo(literal, declared, chunk.getPrimitiveType())
                .flatMap(value -> filter().map(bits -> holds(bits, value)))
                .orElse(true);
    }

    private Optional<BloomFilter> filter() {
        if (!tried) {
            tried = true;
            try (ByteSource source = Storage.open(file)) {
                filter = read(source).orElse(null);
            } catch (IOException | RuntimeException e) {
                LOG.debug(
                        "The Bloom filter of {} in {} is not used",
                        chunk.getPath(),
                        file.path(),
                        e);
            }
        }
        return Optional.ofNullable(filter);
    }

    /** Nothing if the filter is too large, or cannot be trusted. */
    private Optional<BloomFilter> read(ByteSource source) throws IOException {
        long start = chunk.getBloomFilterOffset();
        byte[] head = new byte[(int) Math.min(MOST_HEADER_BYTES, file.length() - start)];
        source.read(start, ByteBuffer.wrap(head));
        ByteArrayInputStream rest = new ByteArrayInputStream(head);
        BloomFilterHeader header = ThriftStructs.read(new BloomFilterHeader(), rest, head.length);
        int headerLength = head.length - rest.available();
        int size = header.getNumBytes();
        int statedLength = chunk.getBloomFilterLength();
        if (!header.getAlgorithm().isSetBLOCK()
                || !header.getHash().isSetXXHASH()
                || !header.getCompression().isSetUNCOMPRESSED()
                || size <= 0
                || size > MOST_BYTES
                || size % BLOCK_BYTES != 0
                || statedLength >= 0 && statedLength != headerLength + size) {
            return Optional.empty();
        }
        byte[] bitset = new byte[size];
        source.read(start + headerLength, ByteBuffer.wrap(bitset));
        // This also finds a writer that hashed other bytes than it stored.
        Statistics<?> known = chunk.getStatistics();
        return Optional.<BloomFilter>of(new BlockSplitBloomFilter(bitset))
                .filter(
                        bits ->
                                holds(bits, known.getMinBytes())
                                        && holds(bits, known.getMaxBytes())
                                        && looksIntact(bitset));
    }

    /**
     * A value sets one bit in each word of one block, and its hash picks the block at random. So a
     * block is empty in all its words or in none, and empty blocks lie scattered.
     */
    private static boolean looksIntact(byte[] bitset) {
        IntBuffer words = ByteBuffer.wrap(bitset).asIntBuffer();
        int blocks = bitset.length / BLOCK_BYTES;
        int empty = 0;
        int run = 0;
        int longestRun = 0;
        for (int block = 0; block < blocks; block++) {
            long zeros =
                    IntStream.range(block * BLOCK_WORDS, (block + 1) * BLOCK_WORDS)
                            .filter(word -> words.get(word) == 0)
                            .count();
            if (zeros == BLOCK_WORDS) {
                empty++;
                run++;
                longestRun = Math.max(longestRun, run);
            } else if (zeros == 0) {
                run = 0;
            } else {
                return false;
            }
        }
        return blocks * Math.pow((double) empty / blocks, longestRun) >= FALSE_ALARMS;
    }

    /**
     * @param value in the plain encoding, without a length
     */
    private static boolean holds(BloomFilter bits, byte[] value) {
        return bits.findHash(bits.hash(Binary.fromConstantByteArray(value)));
    }
}
