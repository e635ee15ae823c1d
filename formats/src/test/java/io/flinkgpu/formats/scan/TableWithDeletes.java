package io.flinkgpu.formats.scan;

import io.flinkgpu.formats.files.DataFile;
import io.flinkgpu.runtime.expression.Expression.Literal;
import java.util.BitSet;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;

/** A table that has deleted the same rows of each of its files. */
public record TableWithDeletes(ScanTable files, BitSet deleted) implements ScanTable {
    /** Deletes a third of the rows, and all from 100 to 199. */
    public static TableWithDeletes random(ScanTable files, int rows) {
        Random random = new Random(rows);
        BitSet deleted = new BitSet();
        IntStream.range(0, rows).filter(row -> random.nextInt(3) == 0).forEach(deleted::set);
        deleted.set(100, 200);
        return new TableWithDeletes(files, deleted);
    }

    /**
     * @param stored the rows of one file, in their order
     */
    public <T> List<T> remaining(List<T> stored) {
        return IntStream.range(0, stored.size())
                .filter(row -> !deleted.get(row))
                .mapToObj(stored::get)
                .toList();
    }

    @Override
    public List<DataFile> list() {
        return files.list();
    }

    @Override
    public Literal constant(DataFile file, ScanColumn column) {
        return files.constant(file, column);
    }

    @Override
    public DeletedRows deletedRows(DataFile file) {
        return new DeletedRows(deleted);
    }
}
