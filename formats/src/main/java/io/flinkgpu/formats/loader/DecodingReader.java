package io.flinkgpu.formats.loader;

import io.flinkgpu.formats.scan.BatchReader;
import io.flinkgpu.formats.scan.ConstantColumns;
import io.flinkgpu.formats.scan.DeclinedException;
import io.flinkgpu.formats.scan.DeletedRows;
import io.flinkgpu.formats.scan.HostDecodedFiles;
import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.batch.Scope;
import io.flinkgpu.runtime.memory.BatchTooLargeException;
import io.flinkgpu.runtime.memory.TaskMemory;
import io.flinkgpu.runtime.step.StepContext;
import java.util.ArrayDeque;
import java.util.BitSet;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import org.apache.flink.core.fs.Path;
import org.jspecify.annotations.Nullable;

/**
 * Decodes the blocks of one {@link BatchLoad}, as a single batch if it can. If decoding fails, it
 * tries each half of the blocks. A single block that is too large is decoded in parts, and one that
 * still fails goes to Flink's reader.
 */
final class DecodingReader<B extends DecodableBlock> implements BatchReader {
    private final StepContext context;
    private final HostDecodedFiles hostDecoded;
    private final LoadResources resources;
    private final BatchLoad<B> load;

    /** Runs of blocks. One that has a fallback reason is alone in its run. */
    private final Deque<List<B>> undecoded = new ArrayDeque<>();

    private boolean prepared;
    private boolean freed;

    /** The rows of the single block that is being read in some other way. */
    private @Nullable BatchReader single;

    DecodingReader(
            StepContext context,
            HostDecodedFiles hostDecoded,
            LoadResources resources,
            BatchLoad<B> load) {
        this.context = context;
        this.hostDecoded = hostDecoded;
        this.resources = resources;
        this.load = load;
    }

    @Override
    public @Nullable Batch next() {
        if (!prepared) {
            resources.await(context);
            prepared = true;
            findRuns(load.blocks());
        }
        Batch batch = null;
        while (batch == null && (single != null || !undecoded.isEmpty())) {
            if (single == null) {
                batch = decode(undecoded.pop());
            } else {
                batch = single.next();
                if (batch == null) {
                    single.close();
                    single = null;
                }
            }
        }
        // Other loads can use the memory while the stage works on the last batch.
        if (single == null && undecoded.isEmpty()) {
            free();
        }
        return batch;
    }

    private void findRuns(List<B> blocks) {
        int from = 0;
        for (int i = 1; i <= blocks.size(); i++) {
            if (i == blocks.size()
                    || blocks.get(i).fallbackReason().isPresent()
                    || blocks.get(i - 1).fallbackReason().isPresent()
                    || !load.canDecodeTogether(blocks.get(i), blocks.get(i - 1))) {
                undecoded.add(blocks.subList(from, i));
                from = i;
            }
        }
    }

    /** Null if the blocks have no rows, or other work has taken their place. */
    private @Nullable Batch decode(List<B> blocks) {
        B first = blocks.get(0);
        Optional<String> fallbackReason = first.fallbackReason();
        if (fallbackReason.isPresent()) {
            single = fallBack(first, fallbackReason.get());
            return null;
        }
        if (blocks.size() == 1 && load.isTooLargeForOneBatch(first)) {
            single = decodeInParts(first);
            return null;
        }
        try {
            return blocks.stream().allMatch(block -> block.rows() == 0) ? null : toBatch(blocks);
        } catch (BatchTooLargeException | DeclinedException e) {
            if (blocks.size() > 1) {
                undecoded.push(blocks.subList(blocks.size() / 2, blocks.size()));
                undecoded.push(blocks.subList(0, blocks.size() / 2));
            } else if (e instanceof BatchTooLargeException) {
                single = decodeInParts(first);
            } else {
                single = fallBack(first, String.valueOf(e.getMessage()));
            }
            return null;
        }
    }

    private Batch toBatch(List<B> blocks) {
        TaskMemory memory = context.memory();
        ConstantColumns constants = new ConstantColumns();
        BitSet deleted = new BitSet();
        int rows = 0;
        for (B block : blocks) {
            int first = rows;
            rows = Math.toIntExact(first + block.rows());
            constants.add(block.constants(), rows - first);
            block.deleted().positions().stream().forEach(row -> deleted.set(first + row));
        }
        List<Path> files = blocks.stream().map(block -> block.file().path()).toList();
        try (Scope scope = new Scope()) {
            load.prepare(blocks, scope);
            return memory.retry(
                    () -> {
                        try (Batch stored = memory.decoding(files, () -> load.decode(blocks));
                                Batch whole = constants.addTo(stored, memory.engine())) {
                            return new DeletedRows(deleted).dropFrom(whole, memory.engine());
                        }
                    });
        }
    }

    private BatchReader decodeInParts(B block) {
        try {
            return block.deleted().dropFrom(load.decodeInParts(block), context.memory());
        } catch (BatchTooLargeException e) {
            return fallBack(
                    block,
                    "the least that can be decoded of it does not fit in device memory (see taskmanager.gpu.memory.size)");
        } catch (DeclinedException e) {
            return fallBack(block, String.valueOf(e.getMessage()));
        }
    }

    private BatchReader fallBack(B block, String reason) {
        hostDecoded.add(block.file(), reason);
        return block.deleted().dropFrom(load.readWithFlink(block), context.memory());
    }

    private void free() {
        if (!freed) {
            freed = true;
            resources.close();
        }
    }

    @Override
    public void close() {
        try {
            if (single != null) {
                single.close();
                single = null;
            }
        } finally {
            free();
        }
    }
}
