package io.flinkgpu.cli.script;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Cuts a script at the semicolons that end statements: not those in quotes or comments, nor those
 * between STATEMENT SET BEGIN and its END.
 */
final class StatementSplitter {
    private static final List<String> SET_OPENING = List.of("STATEMENT", "SET", "BEGIN");

    private static final Pattern LINE_END = Pattern.compile("\\r\\n?|\\n");

    /** Invisible characters and curly quotes, which come with text from a web page or an editor. */
    private static final Pattern STRAY = Pattern.compile("[\\p{Z}\\p{Cc}\\p{Cf}\\p{Pi}\\p{Pf}]");

    private final Path file;
    private final String text;

    StatementSplitter(Path file, String text) {
        this.file = file;
        this.text = text;
    }

    List<Script.Statement> split() throws ScriptException {
        List<Script.Statement> statements = new ArrayList<>();
        List<String> tokens = new ArrayList<>();
        boolean inSet = false;
        int start = 0;
        int end = 0;
        for (int at = skipBlank(0); at < text.length(); at = skipBlank(at)) {
            int next = tokenEnd(at);
            String token = text.substring(at, next).toUpperCase(Locale.ROOT);
            if (token.equals(";") && !inSet) {
                if (!tokens.isEmpty()) {
                    statements.add(statement(start, end));
                }
                tokens.clear();
            } else {
                start = tokens.isEmpty() ? at : start;
                end = next;
                tokens.add(token);
                inSet =
                        inSet
                                ? !endsWith(tokens, List.of(";", "END"))
                                : endsWith(tokens, SET_OPENING);
            }
            at = next;
        }
        if (inSet) {
            throw mistake(start, "this statement set has no END after its last semicolon");
        }
        if (!tokens.isEmpty()) {
            statements.add(statement(start, end));
        }
        return statements;
    }

    private static boolean endsWith(List<String> tokens, List<String> tail) {
        return tokens.size() >= tail.size()
                && tokens.subList(tokens.size() - tail.size(), tokens.size()).equals(tail);
    }

    /** Moves past white space and comments. A hint is a token, not a comment. */
    private int skipBlank(int from) throws ScriptException {
        int at = from;
        while (at < text.length()) {
            if (Character.isWhitespace(text.charAt(at))) {
                at++;
            } else if (text.startsWith("--", at) || text.startsWith("//", at)) {
                Matcher lineEnd = LINE_END.matcher(text);
                at = lineEnd.find(at) ? lineEnd.end() : text.length();
            } else if (text.startsWith("/*", at) && !text.startsWith("/*+", at)) {
                at = closing(at, "/*", "*/");
            } else {
                break;
            }
        }
        return at;
    }

    /** A doubled quote inside a literal reads as two literals in a row, which ends the same. */
    private int tokenEnd(int at) throws ScriptException {
        String first = text.substring(at, at + 1);
        if ("'\"`".contains(first)) {
            return closing(at, first, first);
        }
        int end = at;
        while (end < text.length() && Character.isJavaIdentifierPart(text.charAt(end))) {
            end++;
        }
        end = Math.max(end, at + 1);
        Matcher stray = STRAY.matcher(text).region(at, end);
        if (stray.find()) {
            int character = text.charAt(stray.start());
            throw mistake(
                    at,
                    "SQL allows U+%04X (%s) only inside plain quotes: type this line again"
                            .formatted(character, Character.getName(character)));
        }
        return end;
    }

    private int closing(int at, String opener, String closer) throws ScriptException {
        int found = text.indexOf(closer, at + opener.length());
        if (found < 0) {
            throw mistake(at, "the " + opener + " on this line is never closed");
        }
        return found + closer.length();
    }

    private Script.Statement statement(int start, int end) {
        int lineEnd = Math.max(text.lastIndexOf('\n', start), text.lastIndexOf('\r', start));
        return new Script.Statement(text.substring(start, end), line(start), start - lineEnd);
    }

    private int line(int offset) {
        return 1 + (int) LINE_END.matcher(text).region(0, offset).results().count();
    }

    private ScriptException mistake(int offset, String reason) {
        return new ScriptException(file, line(offset), reason, null);
    }
}
