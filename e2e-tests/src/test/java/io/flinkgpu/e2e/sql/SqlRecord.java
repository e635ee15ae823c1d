package io.flinkgpu.e2e.sql;

import java.util.Arrays;
import java.util.List;

/**
 * One record of a SQL case file. Records are separated by blank lines, and may start with comments.
 *
 * <pre>
 * set KEY VALUE             an option for the rest of the file
 * statement                 then SQL that must succeed
 * query ID rowsort|nosort   then SQL, "----", and stock Flink's rows
 * error ID                  then SQL that fails with the class in the comment "# raises CLASS"
 * </pre>
 */
public record SqlRecord(List<String> comments, List<String> header, String sql, List<String> rows) {
    private static final String RAISES = "# raises ";

    public static List<SqlRecord> parse(String file) {
        return Arrays.stream(file.strip().split("\n\n+"))
                .map(text -> text.lines().toList())
                .filter(lines -> !lines.stream().allMatch(SqlRecord::isComment))
                .map(SqlRecord::of)
                .toList();
    }

    static SqlRecord error(String id, String sql, String exception) {
        return new SqlRecord(List.of(RAISES + exception), List.of("error", id), sql, List.of());
    }

    private static SqlRecord of(List<String> lines) {
        List<String> body = lines.stream().dropWhile(SqlRecord::isComment).toList();
        List<String> sql = body.stream().skip(1).takeWhile(line -> !line.equals("----")).toList();
        return new SqlRecord(
                lines.subList(0, lines.size() - body.size()),
                List.of(body.get(0).split(" ", 3)),
                String.join("\n", sql),
                body.stream().skip(sql.size() + 2L).toList());
    }

    private static boolean isComment(String line) {
        return line.startsWith("#");
    }

    public String kind() {
        return header.get(0);
    }

    public String expectedException() {
        return comments.stream()
                .filter(line -> line.startsWith(RAISES))
                .findFirst()
                .orElseThrow()
                .substring(RAISES.length());
    }
}
