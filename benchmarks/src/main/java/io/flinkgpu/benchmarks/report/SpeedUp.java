package io.flinkgpu.benchmarks.report;

import static java.util.Objects.requireNonNull;

import io.flinkgpu.benchmarks.run.Contender;
import io.flinkgpu.benchmarks.run.Measurement;
import io.flinkgpu.benchmarks.run.Results;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * How much faster the plugin was than another system. It compares the last pass of each, over the
 * queries that both finished.
 */
record SpeedUp(Contender peer, List<String> queries, double peerSeconds, double pluginSeconds) {

    /** One for each peer that shares a finished query with the plugin. */
    static List<SpeedUp> of(Results results) {
        Map<String, Double> plugin = lastPass(results, Contender.PLUGIN);
        List<SpeedUp> speedUps = new ArrayList<>();
        for (Contender peer : List.of(Contender.FLINK, Contender.SPARK, Contender.DUCKDB)) {
            Map<String, Double> times = lastPass(results, peer);
            List<String> shared = plugin.keySet().stream().filter(times::containsKey).toList();
            if (!shared.isEmpty()) {
                speedUps.add(new SpeedUp(peer, shared, sum(times, shared), sum(plugin, shared)));
            }
        }
        return speedUps;
    }

    /** The times that count in the contender's last pass, by query. */
    static Map<String, Double> lastPass(Results results, Contender contender) {
        Map<String, Double> times = new LinkedHashMap<>();
        for (Measurement measurement : results.of(contender, results.passes(contender))) {
            measurement.seconds().ifPresent(seconds -> times.put(measurement.query(), seconds));
        }
        return times;
    }

    static double sum(Map<String, Double> times, List<String> queries) {
        return queries.stream().mapToDouble(query -> requireNonNull(times.get(query))).sum();
    }

    double factor() {
        return peerSeconds / pluginSeconds;
    }
}
