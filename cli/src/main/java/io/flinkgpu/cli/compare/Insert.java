package io.flinkgpu.cli.compare;

import io.flinkgpu.hook.LogicalQuery;
import java.util.Map;
import java.util.Set;
import org.apache.flink.table.catalog.ContextResolvedTable;

/**
 * An insert of the script that has been compared, and has written nothing.
 *
 * @param query its rows, with every column of the table
 * @param lacks the lines whose changes are missing from what that query reads
 */
record Insert(
        int line,
        ContextResolvedTable table,
        LogicalQuery query,
        boolean overwrite,
        Map<String, String> staticPartitions,
        Set<Integer> lacks) {}
