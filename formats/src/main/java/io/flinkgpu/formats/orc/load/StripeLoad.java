package io.flinkgpu.formats.orc.load;

import io.flinkgpu.formats.loader.BatchLoad;
import io.flinkgpu.formats.loader.Extent;
import io.flinkgpu.formats.loader.LoadResources;
import io.flinkgpu.formats.scan.BatchReader;
import io.flinkgpu.formats.time.ReadZoneShift;
import io.flinkgpu.runtime.batch.Batch;
import java.util.List;
import java.util.function.Function;
import org.apache.flink.annotation.Internal;

/** Fetches the wanted streams of some ORC stripes into host memory, and has the GPU decode them. */
@Internal
public final class StripeLoad implements BatchLoad<StripePiece> {
    private final OrcDecoder decoder;
    private final Function<StripePiece, BatchReader> flinkReader;
    private final List<StripePiece> pieces;
    private final InMemoryOrcFile file;
    private final Extent body;

    public StripeLoad(
            OrcDecoder decoder,
            Function<StripePiece, BatchReader> flinkReader,
            List<StripePiece> pieces,
            LoadResources resources) {
        this.decoder = decoder;
        this.flinkReader = flinkReader;
        this.pieces = pieces;
        this.file = new InMemoryOrcFile(pieces.stream().map(StripePiece::stripe).toList());
        this.body = file.fetch(resources);
    }

    @Override
    public List<StripePiece> blocks() {
        return pieces;
    }

    @Override
    public Batch decode(List<StripePiece> blocks) {
        return decoder.decode(
                body,
                file.tail(blocks.stream().map(StripePiece::stripe).toList()),
                blocks.get(0).stripe().readTypes(),
                blocks.get(0).types(),
                Math.toIntExact(blocks.stream().mapToLong(StripePiece::rows).sum()),
                new ReadZoneShift.Orc(blocks.get(0).stripe().writerZone()));
    }

    @Override
    public BatchReader readWithFlink(StripePiece block) {
        return flinkReader.apply(block);
    }
}
