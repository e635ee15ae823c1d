package io.flinkgpu.formats.text.load;

import io.flinkgpu.formats.loader.HostBuffer;
import io.flinkgpu.formats.loader.LoadResources;
import io.flinkgpu.formats.loader.Loader;
import io.flinkgpu.formats.scan.BatchReader;
import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.batch.Scope;
import io.flinkgpu.runtime.step.StepContext;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.flink.annotation.Internal;
import org.jspecify.annotations.Nullable;

/**
 * Reads compressed text files, whose size is unknown until they are decompressed. It works in
 * rounds. Several threads decompress up to one load of text, and the loader then reads that text
 * while the next round is decompressed. The rows of each file keep their order.
 */
@Internal
public final class CompressedTextReader implements BatchReader {
    /** Nothing else can happen while one thread expands the first round of a single file. */
    private static final int MAX_SHARE_BYTES = 32 << 20;

    private final StepContext context;
    private final Loader<TextRange, ?> loader;
    private final TextSizes sizes;
    private final List<CompressedFile> files;
    private final List<TextDecompressor> expanders;

    /** What remains of the current round. */
    private final Deque<BatchReader> pending = new ArrayDeque<>();

    private @Nullable Round current;
    private @Nullable Round ahead;

    /**
     * @param ranges for each thread, what it has expanded
     */
    private record Round(LoadResources resources, List<List<TextRange>> ranges) {}

    public CompressedTextReader(
            StepContext context,
            Loader<TextRange, ?> loader,
            TextSizes sizes,
            List<CompressedFile> files) {
        this.context = context;
        this.loader = loader;
        this.sizes = sizes;
        this.files = files;
        int threads =
                Math.min(
                        Math.min(files.size(), Runtime.getRuntime().availableProcessors()),
                        sizes.load() / (TextDecompressor.MIN_BLOCKS * sizes.block()));
        this.expanders = Stream.generate(() -> new TextDecompressor(sizes)).limit(threads).toList();
        for (CompressedFile file : files) {
            Collections.min(expanders, Comparator.comparingLong(TextDecompressor::compressedBytes))
                    .add(file);
        }
    }

    @Override
    public boolean readAhead() {
        if (ahead == null) {
            ahead = tryStartRound(false);
        }
        return ahead != null || !pending.isEmpty();
    }

    @Override
    public @Nullable Batch next() {
        while (!pending.isEmpty() || advance()) {
            Batch batch = pending.element().next();
            if (batch != null) {
                return batch;
            }
            pending.remove().close();
        }
        return null;
    }

    /** Goes on to the next round that has text, if there is one. */
    private boolean advance() {
        while (pending.isEmpty()) {
            if (ahead == null) {
                ahead = tryStartRound(true);
            }
            if (ahead == null) {
                return false;
            }
            ahead.resources().await(context);
            if (current != null) {
                current.resources().close();
            }
            Round round = ahead;
            current = round;
            ahead = null;
            pending.addAll(
                    loader.plan(
                            round.ranges().stream()
                                    .flatMap(List::stream)
                                    .flatMap(TextRange::pieces)
                                    .toList()));
            // These get the shared threads and the host memory before the next round does.
            pending.forEach(BatchReader::readAhead);
            readAhead();
        }
        return true;
    }

    /** Null if all is expanded, or if it is not forced and the host cap has no room. */
    private @Nullable Round tryStartRound(boolean forced) {
        List<TextDecompressor> busy =
                expanders.stream().filter(expander -> !expander.isDone()).toList();
        if (busy.isEmpty()) {
            return null;
        }
        int share = Math.min(MAX_SHARE_BYTES, sizes.load() / busy.size());
        long bytes = (long) share * busy.size();
        LoadResources resources = loader.tryReserve(bytes, forced);
        if (resources == null) {
            return null;
        }
        try (Scope scope = new Scope()) {
            scope.own(resources);
            HostBuffer buffer = resources.allocate(bytes);
            List<List<TextRange>> ranges = new ArrayList<>();
            for (TextDecompressor expander : busy) {
                ByteBuffer target = buffer.window((long) share * ranges.size(), share);
                List<TextRange> filled = new ArrayList<>();
                ranges.add(filled);
                resources.prepare(expander.nextFile(), () -> filled.addAll(expander.fill(target)));
            }
            scope.transfer();
            return new Round(resources, ranges);
        }
    }

    @Override
    public void close() {
        try (Scope scope = new Scope()) {
            files.forEach(scope::own);
            expanders.forEach(scope::own);
            Stream.of(current, ahead)
                    .filter(Objects::nonNull)
                    .forEach(round -> scope.own(round.resources()));
            pending.forEach(scope::own);
            pending.clear();
            current = null;
            ahead = null;
        }
    }
}
