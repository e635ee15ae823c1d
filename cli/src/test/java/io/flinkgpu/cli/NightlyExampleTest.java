package io.flinkgpu.cli;

import static io.flinkgpu.cli.Commands.run;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class NightlyExampleTest {
    @TempDir Path folder;

    @Test
    void isComparedBeforeItsTablesExistThenRunsAndIsComparedOnThem() throws IOException {
        String script = NightlyExample.deliver(folder).toString();
        Map<Path, String> delivered = Commands.files(folder);

        assertThat(run(0, "sql", "--compare", script))
                .containsSubsequence(
                        "insert into default_catalog.default_database.orders",
                        "same: 15,428 rows",
                        " engine",
                        "insert into lake.shop.customers",
                        "same: 2,000 rows",
                        " engine",
                        "same: 7 rows",
                        " engine",
                        "It read a stand-in for orders",
                        "It read a stand-in for customers",
                        "same: 5 rows",
                        "same: 7 rows",
                        "In all: 5 same.");
        assertThat(Commands.files(folder)).isEqualTo(delivered);

        assertThat(run(0, "sql", script))
                .containsPattern("Wrote 15,428 rows to .*orders in .* engine")
                .containsPattern("Wrote 2,000 rows to lake.shop.customers in .* engine")
                .containsPattern("Wrote 7 rows to .*revenue_report in .* engine")
                .contains(
                        "| SKU-77 | 23885.20 |       159 |",
                        "|      AT |  private |   4165 | 585007.00 |",
                        "| unknown |  unknown |    737 | 104148.00 |",
                        "7 rows in set");

        // No customer has changed since, and the day's orders replace themselves.
        Map<Path, String> written = Commands.files(folder);
        assertThat(run(0, "sql", "--compare", script))
                .containsSubsequence(
                        "same: 15,428 rows",
                        "empty: neither run gave a row",
                        "same: 7 rows",
                        "In all: 4 same, 1 empty.");
        assertThat(Commands.files(folder)).isEqualTo(written);
    }
}
