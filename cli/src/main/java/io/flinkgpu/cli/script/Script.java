package io.flinkgpu.cli.script;

import java.io.IOException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import org.apache.flink.annotation.Internal;

/** A SQL file, split into its statements, each with its position for error messages. */
@Internal
public record Script(Path file, List<Statement> statements) {
    private static final String BYTE_ORDER_MARK = "\uFEFF";

    /** A statement without its closing semicolon, and where it starts, counting from 1. */
    public record Statement(String text, int line, int column) {
        /** The text at its place in the file, so that the parser's positions are the file's. */
        String positionedText() {
            return "\n".repeat(line - 1) + " ".repeat(column - 1) + text;
        }

        int lastLine() {
            return line + (int) text.lines().count() - 1;
        }
    }

    public static Script read(Path file) throws ScriptException {
        String text;
        try {
            text = Files.readString(file);
        } catch (NoSuchFileException e) {
            throw new ScriptException(file, "no such file", e);
        } catch (AccessDeniedException e) {
            throw new ScriptException(file, "permission denied", e);
        } catch (CharacterCodingException e) {
            throw new ScriptException(file, "not UTF-8 text", e);
        } catch (IOException e) {
            throw new ScriptException(file, "cannot be read: " + e.getMessage(), e);
        }
        String content = text.startsWith(BYTE_ORDER_MARK) ? text.substring(1) : text;
        return new Script(file, new StatementSplitter(file, content).split());
    }
}
