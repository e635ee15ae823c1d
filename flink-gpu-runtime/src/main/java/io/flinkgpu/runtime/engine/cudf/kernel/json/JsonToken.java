package io.flinkgpu.runtime.engine.cudf.kernel.json;

import io.flinkgpu.runtime.engine.cudf.kernel.operand.LookupTable;
import java.util.function.BiPredicate;

/**
 * The kinds of token in JSON text. On the device a token is a code with its kind in the lowest four
 * bits, and above them its depth: how many objects and arrays are open after it.
 */
enum JsonToken {
    /** Follows each row's text. It comes first, since 0 stands for what precedes the first row. */
    END,
    OPEN_OBJECT,
    OPEN_ARRAY,
    CLOSE_OBJECT,
    CLOSE_ARRAY,
    COLON,
    COMMA,
    /** A string that a colon follows. */
    KEY,
    STRING,
    NUMBER,
    BOOLEAN,
    NULL,
    /** A control character that is not white space between tokens. */
    BROKEN,
    /** The end of a row, in a string. */
    BROKEN_END,
    /** No token starts at this byte. */
    NONE;

    static final int RADIX = 16;
    static final int CODES = RADIX * LookupTable.BYTE_VALUES;

    private static final JsonToken[] ALL = values();

    static JsonToken of(int code) {
        return ALL[Math.min(code % RADIX, NONE.code())];
    }

    /** A test of tokens by their kind and depth. */
    static LookupTable test(BiPredicate<JsonToken, Integer> test) {
        return LookupTable.test(CODES, code -> test.test(of(code), code / RADIX));
    }

    @SuppressWarnings("EnumOrdinal") // The codes are never stored.
    int code() {
        return ordinal();
    }

    boolean opens() {
        return this == OPEN_OBJECT || this == OPEN_ARRAY;
    }

    boolean closes() {
        return this == CLOSE_OBJECT || this == CLOSE_ARRAY;
    }

    /** A scalar that is written without quotes. */
    boolean isWord() {
        return this == NUMBER || this == BOOLEAN || this == NULL;
    }

    boolean endsValue() {
        return this == STRING || isWord() || closes();
    }
}
