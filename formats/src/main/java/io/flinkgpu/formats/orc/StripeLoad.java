package io.flinkgpu.formats.orc;

import io.flinkgpu.formats.loader.Extent;
import io.flinkgpu.formats.loader.Load;
import io.flinkgpu.formats.loader.Loading;
import io.flinkgpu.formats.scan.ScanWork;
import io.flinkgpu.formats.time.ReadShift;
import io.flinkgpu.runtime.batch.Batch;
import java.util.List;
import java.util.function.Function;

/** The wanted streams of some stripes, in host memory. */
final class StripeLoad implements Load<StripePiece> {
    private final OrcDecoder decoder;
    private final Function<StripePiece, ScanWork> flinkReader;
    private final List<StripePiece> pieces;
    private final InMemoryOrcFile file;
    private final Extent body;

    StripeLoad(
            OrcDecoder decoder,
            Function<StripePiece, ScanWork> flinkReader,
            List<StripePiece> pieces,
            Loading loading) {
        this.decoder = decoder;
        this.flinkReader = flinkReader;
        this.pieces = pieces;
        this.file = new InMemoryOrcFile(pieces.stream().map(StripePiece::stripe).toList());
        this.body = file.fetch(loading);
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
                new ReadShift.Orc(blocks.get(0).stripe().writerZone()));
    }

    @Override
    public ScanWork readWithFlink(StripePiece block) {
        return flinkReader.apply(block);
    }
}
