package io.flinkgpu.benchmarks.tpcds;

import static org.assertj.core.api.Assertions.assertThat;

import io.trino.tpcds.Results;
import io.trino.tpcds.Session;
import io.trino.tpcds.Table;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.StreamSupport;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class TpcdsPartTest {
    private static final double SCALE = 0.01;
    private static final int PARTS = 71;
    private static final int COMPARED_PARTS = 4;

    @ParameterizedTest
    @EnumSource(mode = EnumSource.Mode.MATCH_ALL, names = "(STORE|CATALOG|WEB)_(SALES|RETURNS)")
    void partsContinueOneAnotherAsTheUndividedTableDoes(Table table) {
        List<List<List<String>>> divided = new ArrayList<>();
        for (int number = 1; number <= COMPARED_PARTS; number++) {
            new TpcdsPart(table, SCALE, number, PARTS).rows().forEach(divided::add);
        }
        Results whole =
                Results.constructResults(
                        table, Session.getDefaultSession().withScale(SCALE).withTable(table));
        assertThat(divided).isNotEmpty();
        assertThat(StreamSupport.stream(whole.spliterator(), false).limit(divided.size()))
                .isEqualTo(divided);
    }
}
