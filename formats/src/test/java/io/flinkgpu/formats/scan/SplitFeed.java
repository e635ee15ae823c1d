package io.flinkgpu.formats.scan;

import io.flinkgpu.formats.source.ScanPlan;
import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.step.Step;
import io.flinkgpu.runtime.step.StepContext;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** Gives a scan's step each file as a split, in the order of their names. */
public final class SplitFeed {
    private SplitFeed() {}

    /**
     * For each batch, how many splits the step had been given, a colon, and its rows.
     *
     * @param told what methods of the context give, by their names
     */
    public static List<String> batches(
            FileScan scan, FileScan.Reader reader, StepContext context, Map<String, Object> told) {
        List<List<FilePart>> parts =
                List.copyOf(
                        scan.listParts().stream()
                                .collect(
                                        Collectors.groupingBy(
                                                part -> part.file().path().getName(),
                                                TreeMap::new,
                                                Collectors.toList()))
                                .values());
        List<String> batches = new ArrayList<>();
        try (Step<ScanSplit> step =
                ScanPlan.of(answering(FileScan.class, scan, Map.of("open", reader)))
                        .reader()
                        .create(answering(StepContext.class, context, told))) {
            for (int i = 0; i < parts.size(); i++) {
                step.add(new ScanSplit(i, parts.get(i)));
                drain(step, i + 1, batches);
            }
            step.finish();
            drain(step, parts.size(), batches);
        }
        return batches;
    }

    private static void drain(Step<ScanSplit> step, int splits, List<String> batches) {
        for (Batch next = step.next(); next != null; next = step.next()) {
            try (Batch batch = next) {
                batches.add(splits + ":" + batch.rowCount());
            }
        }
    }

    private static <T> T answering(Class<T> type, T original, Map<String, Object> byMethod) {
        return type.cast(
                Proxy.newProxyInstance(
                        type.getClassLoader(),
                        new Class<?>[] {type},
                        (proxy, method, arguments) ->
                                byMethod.containsKey(method.getName())
                                        ? byMethod.get(method.getName())
                                        : method.invoke(original, arguments)));
    }
}
