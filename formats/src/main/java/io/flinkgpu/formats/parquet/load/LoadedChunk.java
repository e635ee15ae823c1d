package io.flinkgpu.formats.parquet.load;

import io.flinkgpu.formats.loader.Extent;
import io.flinkgpu.formats.loader.HostBuffer;
import io.flinkgpu.formats.loader.LoadResources;
import io.flinkgpu.formats.parquet.page.PageHeaders;
import io.flinkgpu.formats.parquet.page.StoredPage;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.stream.IntStream;
import org.apache.parquet.column.EncodingStats;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.jspecify.annotations.Nullable;

/**
 * A column chunk that has been fetched into host memory. It validates the pages, and chooses
 * whether the CPU or the GPU decompresses them. cuDF gives each page to one block of threads, so a
 * batch takes as long as its largest page. The CPU therefore expands and cuts up every chunk that
 * has a page of many bytes or many values. Of the other chunks in a slow codec, it expands those
 * that it has time for.
 */
final class LoadedChunk {
    /** Most writers end a page at a little over 1 MB. */
    static final int LARGE_PAGE_BYTES = 2 << 20;

    /** Neighbouring pages are one thread's work until they expand to this much. */
    private static final int SHARE_BYTES = 4 << 20;

    /** A smaller chunk would not repay a buffer and a copy of its own. */
    private static final int SMALL_CHUNK_BYTES = 128 << 10;

    /** A chunk that grows less than this is mostly literals, which the GPU copies quickly. */
    private static final double LEAST_GROWTH = 1.1;

    /**
     * The codecs that the GPU is slow enough on. Snappy gained nothing from two or four of 16
     * cores, and lost with eight.
     */
    private static final Set<CompressionCodecName> SLOW_CODECS =
            EnumSet.of(CompressionCodecName.ZSTD, CompressionCodecName.GZIP);

    private final DecoderLeaf column;
    private final ColumnChunkMetaData metadata;
    private final long values;
    private final Extent stored;
    private volatile @Nullable String fallbackReason;

    /** For each share of the pages, its expanded form once that is ready. */
    private volatile AtomicReferenceArray<@Nullable Extent> expanded =
            new AtomicReferenceArray<>(1);

    /** The pages as the decoder gets them. */
    record Pages(CompressionCodecName codec, List<Extent> extents) {}

    LoadedChunk(DecoderLeaf column, SelectedPages part, Extent stored) {
        this.column = column;
        this.metadata = part.metadata();
        this.values = part.valueCount();
        this.stored = stored;
    }

    /** The memory to set aside for a chunk whose footer leaves open that its pages are large. */
    static long expectedExpansion(ColumnChunkMetaData chunk) {
        EncodingStats pages = chunk.getEncodingStats();
        long count =
                pages == null
                        ? 1
                        : pages.getDataEncodings().stream()
                                .mapToLong(pages::getNumDataPagesEncodedAs)
                                .sum();
        long bytes = Math.min(chunk.getTotalUncompressedSize(), Integer.MAX_VALUE);
        return bytes > LARGE_PAGE_BYTES * Math.max(1, count)
                        && chunk.getOffsetIndexReference() == null
                ? bytes + bytes / 16
                : 0;
    }

    ColumnChunkMetaData metadata() {
        return metadata;
    }

    long values() {
        return values;
    }

    /** Checks the pages once they are read, and starts to expand them. Any thread may call it. */
    void prepare(LoadResources resources) {
        Optional<List<StoredPage>> sound =
                stored.length() > Integer.MAX_VALUE
                        ? Optional.empty()
                        : PageHeaders.validPages(stored.window(), metadata, values);
        if (sound.isEmpty()) {
            decline(
                    "do not fit the footer or their checksums, or one is compressed in several pieces");
            return;
        }
        List<StoredPage> pages = sound.get();
        PageExpander expander = new PageExpander(column, metadata.getCodec());
        long bytes = pages.stream().mapToLong(StoredPage::expandedBytes).sum();
        if (!expander.isAvailable()) {
            return;
        }
        if (pages.stream().anyMatch(expander::isNeeded)) {
            expand(pages, expander, resources, resources::prepare);
        } else if (SLOW_CODECS.contains(metadata.getCodec())
                && bytes >= SMALL_CHUNK_BYTES
                && bytes > stored.length() * LEAST_GROWTH) {
            expand(pages, expander, resources, resources::prepareIfIdle);
        }
    }

    private void expand(
            List<StoredPage> pages,
            PageExpander expander,
            LoadResources resources,
            Executor threads) {
        List<List<StoredPage>> shares = new ArrayList<>();
        long filled = SHARE_BYTES;
        for (StoredPage page : pages) {
            if (filled >= SHARE_BYTES) {
                shares.add(new ArrayList<>());
                filled = 0;
            }
            shares.get(shares.size() - 1).add(page);
            filled += page.expandedBytes();
        }
        expanded = new AtomicReferenceArray<>(shares.size());
        IntStream.range(0, shares.size())
                .forEach(
                        index ->
                                threads.execute(
                                        () ->
                                                expanded.set(
                                                        index,
                                                        expand(
                                                                shares.get(index),
                                                                expander,
                                                                resources))));
    }

    /** Null if there is no room or a page is damaged. */
    private @Nullable Extent expand(
            List<StoredPage> pages, PageExpander expander, LoadResources resources) {
        long room = pages.stream().mapToLong(expander::mostBytes).sum();
        HostBuffer buffer = room > Integer.MAX_VALUE ? null : resources.tryAllocate(room);
        if (buffer == null) {
            return null;
        }
        ByteBuffer target = buffer.window(0, (int) room);
        try {
            for (StoredPage page : pages) {
                expander.expand(page, target);
            }
            return new Extent(buffer, 0, target.position());
        } catch (IOException | RuntimeException e) {
            decline("are damaged: " + e.getMessage());
            return null;
        }
    }

    private void decline(String evidence) {
        fallbackReason = "the pages of column " + metadata.getPath().toDotString() + " " + evidence;
    }

    /** Why Flink's reader must take the chunk, as far as its preparation has shown. */
    Optional<String> fallbackReason() {
        return Optional.ofNullable(fallbackReason);
    }

    /** All pages of a chunk have one codec, so it stays as it is stored until all are expanded. */
    Pages pages() {
        AtomicReferenceArray<@Nullable Extent> shares = expanded;
        List<Extent> ready = new ArrayList<>();
        for (int i = 0; i < shares.length(); i++) {
            Extent share = shares.get(i);
            if (share == null) {
                return new Pages(metadata.getCodec(), List.of(stored));
            }
            ready.add(share);
        }
        return new Pages(CompressionCodecName.UNCOMPRESSED, ready);
    }
}
