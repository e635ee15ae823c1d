package io.flinkgpu.lakehouse.scan;

import io.flinkgpu.formats.FormatLibraries;
import io.flinkgpu.formats.files.FileReadException;
import io.flinkgpu.formats.orc.OrcOutline;
import io.flinkgpu.formats.parquet.ParquetOutline;
import io.flinkgpu.formats.scan.DeclinedException;
import io.flinkgpu.formats.scan.DeletedRows;
import io.flinkgpu.formats.scan.FileOutline;
import java.io.IOException;
import java.util.BitSet;
import java.util.Optional;
import java.util.Set;

/**
 * A file of a lakehouse table, together with the names and types under which it stores the columns
 * that a scan wants.
 */
record MappedFile(TableFile file, FileOutline outline, ColumnMapping mapping) {
    /**
     * Reads the footer, or takes it from the cache.
     *
     * @throws DeclinedException if the loader cannot read the file
     */
    static FileOutline outline(TableFile file) {
        Optional<String> unavailable =
                Set.of("parquet", "orc").contains(file.format())
                        ? FormatLibraries.unavailableReason(file.format())
                        : Optional.of("it has the format " + file.format());
        if (unavailable.isPresent()) {
            throw new DeclinedException(unavailable.get(), null);
        }
        try {
            FileOutline outline =
                    isOrc(file)
                            ? OrcOutline.read(file.source())
                            : ParquetOutline.read(file.source());
            if (outline.blocks().stream().mapToLong(FileOutline.Block::rows).sum()
                    >= Integer.MAX_VALUE) {
                throw new DeclinedException("it has 2^31 rows or more", null);
            }
            return outline;
        } catch (FileReadException | LinkageError e) {
            // A LinkageError means that the library of an ORC file's codec is missing.
            throw new DeclinedException("the plugin fails on its footer: " + e.getMessage(), e);
        }
    }

    static boolean isOrc(TableFile file) {
        return file.format().equals("orc");
    }

    /** Whether the loader can read both files in one scan. */
    boolean isLike(MappedFile other) {
        return file.format().equals(other.file.format())
                && mapping.columns().equals(other.mapping.columns())
                && outline.columns().equals(other.outline.columns());
    }

    /** Whether a row group or a stripe belongs to the range of the file that is to be read. */
    boolean holds(int block) {
        long position = outline.blocks().get(block).position();
        return position >= file.start() && position < file.start() + file.length();
    }

    DeletedRows deletedRows() {
        BitSet positions = new BitSet();
        long rows = rowsBefore(Long.MAX_VALUE);
        try {
            file.forEachDeletedRow(
                    position -> {
                        if (position >= 0 && position < rows) {
                            positions.set((int) position);
                        }
                    });
        } catch (IOException e) {
            throw new FileReadException(
                    file.source().path(), "the list of its deleted rows is unreadable", e);
        }
        return new DeletedRows(positions);
    }

    TableFile.Stripes stripes(long offset, long length) {
        long firstRow = rowsBefore(offset);
        return new TableFile.Stripes(
                offset, length, firstRow, rowsBefore(offset + length) - firstRow);
    }

    private long rowsBefore(long position) {
        return outline.blocks().stream()
                .filter(block -> block.position() < position)
                .mapToLong(FileOutline.Block::rows)
                .sum();
    }
}
