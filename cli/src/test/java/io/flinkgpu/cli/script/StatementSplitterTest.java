package io.flinkgpu.cli.script;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

class StatementSplitterTest {
    @Test
    void ignoresSemicolonsInQuotesAndComments() throws ScriptException {
        assertThat(
                        split(
                                """
                                -- it's a comment; really
                                SELECT 'a;''b', `c;d` /* e; */ FROM t; ;
                                /* f;
                                */ SELECT /*+ BROADCAST(t) */ '--' // g;
                                """))
                .containsExactly(
                        new Script.Statement("SELECT 'a;''b', `c;d` /* e; */ FROM t", 2, 1),
                        new Script.Statement("SELECT /*+ BROADCAST(t) */ '--'", 4, 4));
    }

    @Test
    void keepsAStatementSetTogetherPastACaseExpression() throws ScriptException {
        String set =
                """
                execute statement /* both */ set begin
                  INSERT INTO a SELECT CASE WHEN x THEN 1 END;
                  INSERT INTO b SELECT 2; -- last
                end""";
        assertThat(split(set + ";\nSELECT 3"))
                .extracting(Script.Statement::text)
                .containsExactly(set, "SELECT 3");
    }

    @Test
    void splitsTheSqlClientsFormOfAStatementSet() throws ScriptException {
        assertThat(split("BEGIN STATEMENT SET; INSERT INTO a SELECT 1; END;"))
                .extracting(Script.Statement::text)
                .containsExactly("BEGIN STATEMENT SET", "INSERT INTO a SELECT 1", "END");
    }

    @Test
    void namesTheLineOfWhatIsNeverClosed() {
        assertThatThrownBy(() -> split("SELECT 1;\nSELECT\n'oops;"))
                .hasMessage("a.sql:3: the ' on this line is never closed");
        assertThatThrownBy(() -> split("\n/* oops")).hasMessageStartingWith("a.sql:2: the /*");
        assertThatThrownBy(() -> split("\nEXECUTE STATEMENT SET BEGIN\nINSERT INTO a SELECT 1;"))
                .hasMessageStartingWith("a.sql:2: this statement set has no END");
    }

    @Test
    void everyKindOfLineEndEndsACommentAndALiteralKeepsItsOwn() throws ScriptException {
        for (String end : List.of("\n", "\r\n", "\r")) {
            assertThat(split("-- a\nSELECT 'b\n'; // c\n\n  SELECT 2".replace("\n", end)))
                    .containsExactly(
                            new Script.Statement("SELECT 'b" + end + "'", 2, 1),
                            new Script.Statement("SELECT 2", 5, 3));
        }
    }

    @Test
    void namesAnInvisibleCharacterOrACurlyQuoteOutsideQuotesAndComments() throws ScriptException {
        assertThatThrownBy(() -> split("SELECT 1;\nSELECT\u00A02"))
                .hasMessageStartingWith("a.sql:2: SQL allows U+00A0 (NO-BREAK SPACE) only inside");
        assertThatThrownBy(() -> split("SELECT a\u200Bb")).hasMessageContaining("ZERO WIDTH SPACE");
        assertThatThrownBy(() -> split("SET ‘a’ = ‘b’")).hasMessageContaining("QUOTATION MARK");
        assertThat(split("SELECT '\u00A0‘', `\u200B`, größe -- ‘a’\u00A0")).hasSize(1);
    }

    private static List<Script.Statement> split(String text) throws ScriptException {
        return new StatementSplitter(Path.of("a.sql"), text).split();
    }
}
