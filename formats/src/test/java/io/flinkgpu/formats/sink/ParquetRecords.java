package io.flinkgpu.formats.sink;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.convert.GroupRecordConverter;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.io.ColumnIOFactory;
import org.apache.parquet.io.LocalInputFile;
import org.apache.parquet.io.RecordReader;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.Type;

/** A Parquet file as parquet-java's plainest reader sees it, which follows every level. */
public record ParquetRecords(MessageType schema, List<String> records) {
    public static ParquetRecords of(Path file) throws IOException {
        try (ParquetFileReader reader = ParquetFileReader.open(new LocalInputFile(file))) {
            MessageType schema = reader.getFileMetaData().getSchema();
            List<String> records = new ArrayList<>();
            for (PageReadStore group = reader.readNextRowGroup();
                    group != null;
                    group = reader.readNextRowGroup()) {
                RecordReader<Group> rows =
                        new ColumnIOFactory()
                                .getColumnIO(schema)
                                .getRecordReader(group, new GroupRecordConverter(schema));
                for (long row = 0; row < group.getRowCount(); row++) {
                    records.add(describe(rows.read()));
                }
            }
            return new ParquetRecords(schema, records);
        }
    }

    private static String describe(Group group) {
        StringBuilder text = new StringBuilder("{");
        for (int field = 0; field < group.getType().getFieldCount(); field++) {
            Type type = group.getType().getType(field);
            for (int i = 0; i < group.getFieldRepetitionCount(field); i++) {
                text.append(type.getName()).append('=');
                if (!type.isPrimitive()) {
                    text.append(describe(group.getGroup(field, i)));
                } else if (type.asPrimitiveType()
                        .getPrimitiveTypeName()
                        .name()
                        .matches(".*(BINARY|BYTE_ARRAY)")) {
                    text.append(HexFormat.of().formatHex(group.getBinary(field, i).getBytes()));
                } else {
                    text.append(group.getValueToString(field, i));
                }
                text.append(' ');
            }
        }
        return text.append('}').toString();
    }

    /** Names the first record that differs. */
    public void assertEquals(ParquetRecords expected) {
        assertThat(schema).isEqualTo(expected.schema);
        assertThat(records.size())
                .as("records of %s", schema)
                .isPositive()
                .isEqualTo(expected.records.size());
        for (int i = 0; i < records.size(); i++) {
            assertThat(records.get(i))
                    .as("record %d of %s", i, schema)
                    .isEqualTo(expected.records.get(i));
        }
    }
}
