package io.flinkgpu.runtime.signature;

import static io.flinkgpu.runtime.signature.ArgumentTests.INTEGER;
import static io.flinkgpu.runtime.signature.ArgumentTests.TEXT;
import static io.flinkgpu.runtime.signature.ArgumentTests.are;
import static io.flinkgpu.runtime.signature.ArgumentTests.ofType;
import static io.flinkgpu.runtime.signature.ArgumentTests.oneOf;
import static io.flinkgpu.runtime.signature.ArgumentTests.textThat;
import static io.flinkgpu.runtime.signature.DeclineReasons.INVALID_TEXT;

import org.apache.flink.annotation.Internal;

/**
 * Lists the functions for hashes, character codes, URLs and IP addresses that have a GPU kernel.
 */
@Internal
public enum EncodingSignature implements Signature {
    MD5(Form.of("MD5", "text", are(TEXT))),
    SHA1(Form.of("SHA1", "text", are(TEXT))),
    TO_BASE64(
            Form.of("TO_BASE64", "text or a binary string", are(TEXT.or(ofType(Types::isBinary))))
                    .declining("over 128 MiB")),
    FROM_BASE64(
            Form.of("FROM_BASE64", "text", are(TEXT))
                    .declining("text that is not Base64", "over 128 MiB")
                    .failing()),
    HEXADECIMAL(Form.of("HEX", "an integer", are(INTEGER))),
    BINARY(Form.of("BIN", "an integer", are(INTEGER))),
    CODE(Form.of("ASCII", "text", are(TEXT))),
    CHARACTER(Form.of("CHR", "an integer", are(INTEGER))),
    ENCODE(
            Form.of("ENCODE", "text and 'UTF-8'", are(TEXT, textThat("UTF-8"::equalsIgnoreCase)))
                    .declining(INVALID_TEXT)),
    DECODE(
            Form.of(
                            "DECODE",
                            "a binary string and 'UTF-8'",
                            are(ofType(Types::isBinary), textThat("UTF-8"::equalsIgnoreCase)))
                    .declining(INVALID_TEXT)),
    URL_ENCODE(Form.of("URL_ENCODE", "text", are(TEXT)).declining(INVALID_TEXT)),
    URL_DECODE(
            Form.of("URL_DECODE", "text", are(TEXT))
                    .declining(
                            "invalid UTF-8 before or after decoding",
                            "a `%` without two hexadecimal digits")),
    URL_PART(
            Form.of(
                            "PARSE_URL",
                            "text, a literal part other than USERINFO, and for QUERY perhaps a literal key",
                            are(
                                            TEXT,
                                            oneOf(
                                                    "PROTOCOL",
                                                    "AUTHORITY",
                                                    "HOST",
                                                    "PATH",
                                                    "QUERY",
                                                    "FILE",
                                                    "REF"))
                                    .or(
                                            are(
                                                    TEXT,
                                                    oneOf("QUERY"),
                                                    textThat(key -> key.matches("[\\w-]{1,100}")))))
                    .declining(
                            "anything but an http or https URL with an ASCII name or IPv4 address as its host, and no user, space or control character")),
    PARSE_ADDRESS(
            Form.of("INET_ATON", "text", are(TEXT))
                    .declining("text that is not four numbers of up to three digits")),
    FORMAT_ADDRESS(Form.of("INET_NTOA", "an integer", are(INTEGER)));

    private final Form form;

    EncodingSignature(Form form) {
        this.form = form;
    }

    @Override
    public Form form() {
        return form;
    }
}
