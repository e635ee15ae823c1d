package io.flinkgpu.formats.parquet.load;

import static java.util.Objects.requireNonNull;

import io.flinkgpu.formats.loader.Extent;
import io.flinkgpu.formats.parquet.metadata.ParquetFooters;
import io.flinkgpu.runtime.batch.Batch;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.SchemaElement;

/**
 * Assembles fetched column chunks and a new footer into a Parquet file in memory, which a {@link
 * ParquetDecoder} reads in one call.
 */
final class InMemoryParquetFile {
    private final List<DecoderColumn> columns;
    private final List<DecoderLeaf> leaves;
    private final List<Extent> body = new ArrayList<>();
    private final List<org.apache.parquet.format.RowGroup> groups = new ArrayList<>();
    private long size;
    private long rows;

    /**
     * @param magic the bytes that a Parquet file starts with
     */
    InMemoryParquetFile(Extent magic, List<DecoderColumn> columns) {
        this.columns = columns;
        this.leaves = DecoderSchema.leaves(columns);
        append(magic);
    }

    /**
     * @param chunks by the index of their leaf. Those of this file's columns all hold the same rows
     */
    void addRowGroup(Map<Integer, LoadedChunk> chunks, long rowCount) {
        List<ColumnChunk> described = new ArrayList<>();
        long bytes = 0;
        for (DecoderLeaf leaf : leaves) {
            ColumnChunk chunk = add(leaf, requireNonNull(chunks.get(leaf.index())));
            described.add(chunk);
            bytes += chunk.getMeta_data().getTotal_uncompressed_size();
        }
        groups.add(new org.apache.parquet.format.RowGroup(described, bytes, rowCount));
        rows += rowCount;
    }

    /** Readers find a dictionary by its page header, so the footer need not point to it. */
    private ColumnChunk add(DecoderLeaf column, LoadedChunk chunk) {
        long start = size;
        LoadedChunk.Pages pages = chunk.pages();
        pages.extents().forEach(this::append);
        return new ColumnChunk(start)
                .setMeta_data(
                        new ColumnMetaData(
                                column.storedType(),
                                chunk.metadata().getEncodings().stream()
                                        .map(encoding -> Encoding.valueOf(encoding.name()))
                                        .toList(),
                                column.schemaElements().stream()
                                        .map(SchemaElement::getName)
                                        .toList(),
                                pages.codec().getParquetCompressionCodec(),
                                chunk.values(),
                                chunk.metadata().getTotalUncompressedSize(),
                                size - start,
                                start));
    }

    private void append(Extent extent) {
        size += extent.length();
        extent.appendTo(body);
    }

    Batch decode(ParquetDecoder decoder) {
        List<SchemaElement> elements = new ArrayList<>();
        elements.add(new SchemaElement("memory").setNum_children(leaves.size()));
        leaves.forEach(leaf -> elements.addAll(leaf.schemaElements()));
        byte[] footer = ParquetFooters.write(new FileMetaData(1, elements, rows, groups));
        return decoder.decode(body, footer, columns, Math.toIntExact(rows));
    }
}
