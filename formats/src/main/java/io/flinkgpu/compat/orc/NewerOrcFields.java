package io.flinkgpu.compat.orc;

import java.io.IOException;
import java.util.List;
import java.util.Optional;
import org.apache.flink.annotation.Internal;
import org.apache.orc.OrcProto;

/**
 * Reads what newer versions of ORC have added to its messages. Flink's copy of ORC keeps that among
 * a message's unknown fields.
 */
@Internal
public final class NewerOrcFields {
    private static final int TYPE_ATTRIBUTES = 7;
    private static final int FOOTER_CALENDAR = 11;
    private static final long PROLEPTIC_GREGORIAN = 2;

    private NewerOrcFields() {}

    /** The number of a file's codec, even of one that Flink does not know. */
    public static int codec(OrcProto.PostScript postScript) {
        List<Long> unknown =
                postScript
                        .getUnknownFields()
                        .getField(OrcProto.PostScript.COMPRESSION_FIELD_NUMBER)
                        .getVarintList();
        return unknown.isEmpty()
                ? postScript.getCompression().getNumber()
                : unknown.get(0).intValue();
    }

    public static boolean hasProlepticCalendar(OrcProto.Footer footer) {
        return footer.getUnknownFields()
                .getField(FOOTER_CALENDAR)
                .getVarintList()
                .contains(PROLEPTIC_GREGORIAN);
    }

    /** An attribute has the layout of an item of a user's metadata. */
    public static Optional<String> attribute(OrcProto.Type type, String key) throws IOException {
        for (var attribute :
                type.getUnknownFields().getField(TYPE_ATTRIBUTES).getLengthDelimitedList()) {
            OrcProto.UserMetadataItem pair = OrcProto.UserMetadataItem.parseFrom(attribute);
            if (pair.getName().equals(key)) {
                return Optional.of(pair.getValue().toStringUtf8());
            }
        }
        return Optional.empty();
    }
}
