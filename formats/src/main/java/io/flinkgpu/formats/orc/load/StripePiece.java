package io.flinkgpu.formats.orc.load;

import io.flinkgpu.formats.files.DataFile;
import io.flinkgpu.formats.loader.DecodableBlock;
import io.flinkgpu.formats.loader.FetchablePiece;
import io.flinkgpu.formats.orc.metadata.OrcColumn;
import io.flinkgpu.formats.orc.metadata.OrcStripe;
import io.flinkgpu.formats.scan.DeletedRows;
import io.flinkgpu.runtime.expression.Expression.Literal;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.orc.OrcProto;

/**
 * An ORC stripe as the unit that the loader fetches and decodes, with its expected size.
 *
 * @param types the declared types of the stripe's wanted columns
 */
@Internal
public record StripePiece(
        OrcStripe stripe,
        List<LogicalType> types,
        Optional<String> fallbackReason,
        DeletedRows deleted)
        implements FetchablePiece, DecodableBlock {
    @Override
    public DataFile file() {
        return stripe.file().source();
    }

    @Override
    public Object shape() {
        return stripe.shape();
    }

    @Override
    public long rows() {
        return stripe.rows();
    }

    @Override
    public Map<Integer, Literal> constants() {
        return stripe.constants();
    }

    /** A row takes a byte at least, so the rows of a batch fit an int. */
    @Override
    public double batchShare(long targetBatchBytes) {
        return (double) stripe.batchBytes(types) / Math.min(targetBatchBytes, 1 << 30);
    }

    @Override
    public long hostBytes() {
        Set<Integer> wanted =
                stripe.parts().stream().map(OrcColumn::number).collect(Collectors.toSet());
        return stripe.footer().getStreamsList().stream()
                .filter(stream -> wanted.contains(stream.getColumn()))
                .mapToLong(OrcProto.Stream::getLength)
                .sum();
    }
}
