package io.flinkgpu.formats.parquet;

import io.flinkgpu.formats.scan.DeclinedException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;

/**
 * Checks the {@link PageHeaders} of an image. The thread that reads the last piece of a column
 * chunk checks that chunk, which keeps this work from the few threads that feed the GPU.
 */
final class PageChecks {
    private final ImageDecoder.Body body;
    private final List<List<Chunk>> byGroup = new ArrayList<>();

    /** The chunks that each piece has bytes of, by the offset at which the piece starts. */
    private final NavigableMap<Long, List<Chunk>> byPiece = new TreeMap<>();

    private final class Chunk {
        private final ColumnChunkMetaData metadata;
        private final long offset;
        private final AtomicInteger unread = new AtomicInteger();
        private volatile boolean sound;

        Chunk(ColumnChunkMetaData metadata, long offset) {
            this.metadata = metadata;
            this.offset = offset;
        }

        void pieceRead() {
            if (unread.decrementAndGet() == 0 && metadata.getTotalSize() <= Integer.MAX_VALUE) {
                sound =
                        PageHeaders.areSound(
                                body.window(offset, (int) metadata.getTotalSize()), metadata);
            }
        }
    }

    /**
     * @param pieces the offsets at which the body's reads start; each reaches to the next
     */
    PageChecks(ImageLayout layout, ImageDecoder.Body body, List<Long> pieces) {
        this.body = body;
        pieces.forEach(offset -> byPiece.put(offset, new ArrayList<>()));
        for (int group = 0; group < layout.groups().size(); group++) {
            List<Chunk> chunks = new ArrayList<>();
            for (ColumnChunkMetaData metadata : layout.groups().get(group).chunks()) {
                chunks.add(register(new Chunk(metadata, layout.offset(group, chunks.size()))));
            }
            byGroup.add(chunks);
        }
    }

    private Chunk register(Chunk chunk) {
        Map.Entry<Long, List<Chunk>> piece = byPiece.floorEntry(chunk.offset);
        while (piece != null && piece.getKey() < chunk.offset + chunk.metadata.getTotalSize()) {
            piece.getValue().add(chunk);
            chunk.unread.incrementAndGet();
            piece = byPiece.higherEntry(piece.getKey());
        }
        return chunk;
    }

    /** Any thread may say that it has filled the piece that starts at this offset. */
    void pieceRead(long offset) {
        byPiece.getOrDefault(offset, List.of()).forEach(Chunk::pieceRead);
    }

    /** Declines row groups, once they are read, unless all their page headers are sound. */
    void require(int fromGroup, int toGroup) {
        for (List<Chunk> group : byGroup.subList(fromGroup, toGroup)) {
            for (Chunk chunk : group) {
                if (!chunk.sound) {
                    throw new DeclinedException(
                            "the pages of column "
                                    + chunk.metadata.getPath().toDotString()
                                    + " do not fit the footer or their checksums, or one is compressed in several pieces",
                            null);
                }
            }
        }
    }
}
