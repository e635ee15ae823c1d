package io.flinkgpu.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinkgpu.e2e.harness.Golden;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import org.junit.jupiter.api.Test;

/**
 * Draws the chart of the performance page from the table that follows it, so that the two cannot
 * disagree. The times span over a power of ten, hence points on a logarithmic axis and no bars.
 */
class PerformanceChartTest {
    private static final int LEFT = 60;
    private static final int RIGHT = 890;
    private static final int TOP = 40;
    private static final int BOTTOM = 310;
    private static final double SHORTEST = 0.4;
    private static final double LONGEST = 12;
    private static final List<String> TICKS = List.of("0.5", "1", "2", "5", "10");

    /** The mark of each column of times. They differ in shape too, for readers without colour. */
    private static final List<String> MARKS =
            List.of(
                    "<circle id=\"m0\" r=\"4\" fill=\"none\" stroke=\"#3f8a14\"/>",
                    "<circle id=\"m1\" r=\"4\" fill=\"#3f8a14\"/>",
                    "<path id=\"m2\" d=\"M-4-4h8v8h-8z\" fill=\"#4564a8\"/>",
                    "<path id=\"m3\" d=\"M0-5l5 9h-10z\" fill=\"#b9770e\"/>");

    private final StringBuilder svg = new StringBuilder();

    @Test
    void chartShowsTheTable() throws IOException {
        List<List<String>> table =
                Files.readAllLines(Path.of("../docs/performance.md")).stream()
                        .dropWhile(line -> !line.endsWith("(performance.svg)"))
                        .dropWhile(line -> !line.startsWith("|"))
                        .takeWhile(line -> line.startsWith("|"))
                        .map(line -> Arrays.stream(line.split("\\|")).skip(1))
                        .map(cells -> cells.map(String::strip).toList())
                        .toList();
        List<List<String>> queries = table.stream().filter(r -> r.get(0).startsWith("Q")).toList();
        assertThat(table).allSatisfy(row -> assertThat(row).hasSize(MARKS.size() + 1));
        assertThat(queries).hasSize(22);

        frame();
        legend(table.get(0));
        double width = (double) (RIGHT - LEFT) / queries.size();
        for (int i = 0; i < queries.size(); i++) {
            query(queries.get(i), LEFT + (i + 0.5) * width);
        }
        line("</svg>");
        Golden.check(Path.of("../docs/performance.svg"), svg.toString());
    }

    private void frame() {
        line("<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 900 340\" width=\"900\">");
        line("<title>Seconds for each TPC-H query, on a logarithmic axis.</title>");
        line("<style>text { font: 12px sans-serif; fill: #1c2228; }</style>");
        line("<defs>%s</defs>", String.join("", MARKS));
        line("<rect width=\"900\" height=\"340\" fill=\"#fff\"/>");
        for (String tick : TICKS) {
            double y = height(tick);
            line("<path d=\"M%d %.1fH%d\" stroke=\"#d5dadf\"/>", LEFT, y, RIGHT);
            text(LEFT - 8, y + 4, "end", tick + " s");
        }
    }

    private void legend(List<String> header) {
        for (int column = 0; column < MARKS.size(); column++) {
            int x = LEFT + 20 + 200 * column;
            mark(column, x, 18);
            text(x + 12, 22, "start", header.get(column + 1));
        }
    }

    private void query(List<String> row, double x) {
        line("<path d=\"M%.1f %dV%d\" stroke=\"#eef0f2\"/>", x, TOP, BOTTOM);
        text(x, BOTTOM + 18, "middle", row.get(0));
        for (int column = 0; column < MARKS.size(); column++) {
            mark(column, x + 6 * column - 9, height(row.get(column + 1)));
        }
    }

    private static double height(String seconds) {
        double time = Double.parseDouble(seconds);
        assertThat(time).as("a time that the axis covers").isBetween(SHORTEST, LONGEST);
        return BOTTOM - (BOTTOM - TOP) * Math.log(time / SHORTEST) / Math.log(LONGEST / SHORTEST);
    }

    private void mark(int column, double x, double y) {
        line("<use href=\"#m%d\" x=\"%.1f\" y=\"%.1f\"/>", column, x, y);
    }

    private void text(double x, double y, String anchor, String words) {
        line("<text x=\"%.1f\" y=\"%.1f\" text-anchor=\"%s\">%s</text>", x, y, anchor, words);
    }

    private void line(String format, Object... values) {
        svg.append(String.format(Locale.ROOT, format, values)).append('\n');
    }
}
