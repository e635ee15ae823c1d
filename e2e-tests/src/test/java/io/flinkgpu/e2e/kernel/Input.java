package io.flinkgpu.e2e.kernel;

import static java.util.Objects.requireNonNull;

import io.flinkgpu.runtime.batch.PhysicalType;
import io.flinkgpu.runtime.signature.Types;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.GenericArrayData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.utils.LogicalTypeParser;

/**
 * The columns that cases read, and where their values come from. A case names one in lower case,
 * with a digit for a further column of the kind. Ordinary numbers are small, often equal and never
 * zero.
 */
enum Input {
    BOOL("BOOLEAN"),
    TINY("TINYINT"),
    SMALL("SMALLINT"),
    INT("INT"),
    BIG("BIGINT"),
    FLOAT("FLOAT"),
    DOUBLE("DOUBLE"),
    MONEY("DECIMAL(15, 2)"),
    RATE("DECIMAL(5, 3)"),
    TOTAL("DECIMAL(38, 4)"),
    WHOLE("DECIMAL(38, 0)"),
    FINE("DECIMAL(38, 20)"),
    BYTES("BYTES"),
    DATE("DATE"),
    TIME("TIME(0)"),
    TS("TIMESTAMP(9)"),
    MILLIS("TIMESTAMP(3)"),
    LTZ("TIMESTAMP_LTZ(9)"),

    BOOLS("ARRAY<BOOLEAN>"),
    TINIES("ARRAY<TINYINT>"),
    SMALLS("ARRAY<SMALLINT>"),
    INTS("ARRAY<INT>"),
    SURE("ARRAY<INT NOT NULL>"),
    BIGS("ARRAY<BIGINT>"),
    FLOATS("ARRAY<FLOAT>"),
    DOUBLES("ARRAY<DOUBLE>"),
    MONEYS("ARRAY<DECIMAL(15, 2)>"),
    TOTALS("ARRAY<DECIMAL(38, 4)>"),
    WHOLES("ARRAY<DECIMAL(38, 0)>"),
    DATES("ARRAY<DATE>"),
    STAMPS("ARRAY<TIMESTAMP(9)>"),
    TEXTS("ARRAY<STRING>"),
    /** Its elements are NULL or empty. */
    BLANKS("ARRAY<STRING>"),
    /** It has no elements. */
    NONES("ARRAY<STRING>"),
    SURES("ARRAY<ARRAY<INT NOT NULL>>"),
    BYDATE("MAP<DATE, BOOLEAN>"),
    BYMONEY("MAP<DECIMAL(15, 2), DECIMAL(38, 4)>"),
    BYTEXT("MAP<STRING, BIGINT>"),
    BYSURE("MAP<INT, STRING NOT NULL>"),
    BYINT("MAP<INT, STRING>"),
    BYBIG("MAP<BIGINT, TIMESTAMP(9)>"),
    RECORD(
            "ROW<A BOOLEAN, B TINYINT, C SMALLINT, D INT, E BIGINT, F FLOAT, G DOUBLE, H DECIMAL(15, 2), I DATE, J TIME(0),"
                    + " K TIMESTAMP(9), L TIMESTAMP(3), M TIMESTAMP_LTZ(9), N STRING, O BYTES, P DECIMAL(38, 20)>"),
    FIRM("ROW<A INT NOT NULL>"),
    PAIR("ROW<A INT, B STRING>"),
    PAIRS("ARRAY<ROW<A INT, B STRING>>"),
    SHELF("ROW<NAME STRING, GRID ARRAY<ARRAY<INT>>, ITEMS ARRAY<ROW<Z BOOLEAN, A BYTES>>>"),
    TREE(
            "ROW<LEAF %1$s, LEAVES ARRAY<%1$s>, NAMED MAP<STRING, %1$s>, GRID ARRAY<ARRAY<INT>>>"
                    .formatted("ROW<NAME STRING, SIZE DOUBLE>")),

    LETTERS("STRING"),

    COUNT("INT", "-2|-1|0|1|2|3|5|40", "-2147483648|0|1|2|4|90|181|70000|2147483647"),
    DIVISOR("INT", "0|3|-7", "0|-1|-2147483648"),
    ODD("BIGINT", "-1|3", "-1|3|-9223372036854775808"),
    EPOCH(
            "BIGINT",
            "0|-1|86399|1615705199|1615705200|1636264800|1700000000|4102444800",
            "-62167219201|-62167219200|-2208988800|-5000000000|253402300799|253402300800|4294967295|4294967296|9223372036854775807"),
    TIE(
            "DOUBLE",
            "0.5|-0.5|1.005|2.675|-2.675|0.285|1.45|-0.004|0.0|-0.0|0.07|123.456|999.995|0.29|4.35",
            "1e-320|9.999999999999999e-4|0.49999999999999994|1e13|99999999999999.5|1e14|NaN|-Infinity"),
    HALF("DECIMAL(5, 3)", "0.125|-0.125|0.124|-0.004|-0.005|9.995|0|-2.5", "99.999|-99.999"),
    SUM(
            "DECIMAL(38, 4)",
            "1772627.2087|2|99999999999999999.9999|123456789012345.6789|0.0001",
            "9999999999999999999999.9999|1"),
    NEAR("DECIMAL(38, 0)", "1|-1|3|2100001", "2100000000000000000000000000000000001|2100001"),

    TEXT(
            "STRING",
            "|a|ab|abc|aB |  b_c|50%|a\\b|a.c|cab|abcab|Zed's 2nd-x|aaa|a,b,,c,|x1y22 z333|"
                    + "ab".repeat(90),
            "|é|éé|aé|a\nc|a\rc|abc\n|a\u2028c|a\0c|straße|İ|\uFB00|\uD83D\uDE00|a\uD83D\uDE00c|abc| \t|~*+/\"|"
                    + "é".repeat(90)),
    ESSAY(
            "STRING",
            "ab".repeat(200)
                    + "|"
                    + "ab".repeat(150)
                    + "c|"
                    + "a".repeat(301)
                    + "|"
                    + "a, b".repeat(80),
            "aé".repeat(200) + "|" + "é,\uD83D\uDE00ab".repeat(70) + "|" + "€".repeat(150) + "c"),
    BLANK("STRING", "", "| "),
    FOREIGN(
            "STRING",
            "|Straße|İzmir ırmak|CAFÉ filtre|Чайник 7|蓝牙耳机|αβς Ω|\uD83D\uDE00x|"
                    + "Üß İ".repeat(40),
            "ΟΔΟΣ|Σ|ŉ|ǅ|\uFB00|\uD801\uDC00|\uD801\uDC28|ᲐⱯ|\uFFFD|é|" + "ŉΐ".repeat(50)),
    CODED(
            "STRING",
            "|QQ==|QUI=|QUJD|QQ|QUI|w6k+/w==|QR==",
            "=|Q|QQ=|QUJD====|QQ==QQ==|Q Q|é|QUJD\n|-_"),
    SETTINGS(
            "STRING",
            "|a=1|k1=v1,k2=v2,k3=é|a=,b,=c,,|,|x=1=2&y=&utm_source=mail&ref=7|p:=1..q:=2..r|Aa=1,BB=2,z=3,y=4,x=5,w=6,v=7",
            "a=1,a=2|é=1|,,a|a=1&a=1|AaAaAaAa,AaAaAaBB,AaAaBBAa,AaAaBBBB,AaBBAaAa,AaBBAaBB,AaBBBBAa,AaBBBBBB,BBAaAaAa,q,r"),
    DOCUMENT(
            "STRING",
            new RandomJson().documents(40),
            "{\"a\":{\"b\":1,\"b\":2}}|{\"a\":\"\\u00e9\\/\"}|\"\\uD83D\\uDE00\"|\"\\uDE00\"|{\"a\":[1e3,-0]}|{\"\\\"\":1,\"#\":2}|{\"\uFB00\":1,\"\uD83D\uDE00\":2}|[\"\\u12\"]|"
                    + "[".repeat(29)
                    + "]".repeat(29)
                    + "|"
                    + "{\"a\":".repeat(40)
                    + "1"
                    + "}".repeat(40)),
    TYPED(
            "STRING",
            "{\"i\":7,\"b\":true,\"d\":1.5}|{\"d\":-0.0,\"b\":false,\"i\":-2147483648}|{\"i\":null,\"d\":123456.789}|{\"i\":[1],\"b\":{}}|{}|null",
            "{\"i\":2147483648,\"d\":1}|{\"i\":\"1\",\"b\":\"true\"}|{\"i\":1.0,\"d\":1e3}|{\"i\":-0,\"d\":0.1234567890123456789}|none| "),
    NUMBER(
            "STRING",
            "0|7|-12|+5| 42 |007|1.9|-0.5|-0|12.345|99.994",
            "|.|-|1e3|1.5f|12x|abc|N/A|NaN|Infinity|0x1p3|.5|5.|127|128|-128|2147483648|9223372036854775807|9223372036854775808|0.1234567890123456789|999.995|\t1|٣"),
    WORD("STRING", "true|FALSE|t|No|1|0|y", "|maybe| true|TRUÉ"),
    DAY(
            "STRING",
            "2020-02-29|1999-12-31|1970-01-01|1969-12-31|2021-03-14",
            "|null|2021-02-29|2020-13-01|2020-1-5|0000-01-01|0001-01-01|1500-03-01|9999-12-31|2020-02-29 x|2020-02-29T01| 2020-02-29|2020-04-31"),
    CLOCK(
            "STRING",
            "00:00:00|23:59:59|12:34:56.7|01:02:03.456",
            "|24:00:00|12:60:00|1:2:3|12:00|12:00:00.9999|12:00:00+01"),
    STAMP(
            "STRING",
            "2020-02-29 23:59:59|1969-12-31 12:00:01|2021-07-01 00:00:00|2100-01-01 08:30:00",
            "|unknown|2021-03-14 02:30:00|2021-11-07 01:30:00|2021-10-03 02:15:00|2021-04-04 01:45:00|2020-02-29|2020-02-29 24:00:00|2020-02-30 01:00:00|2020-02-29 01:02:03.123456789|1969-12-31 23:59:59.9996|1800-01-01 00:00:00|1500-01-01 00:00:00|9999-12-31 23:59:59|2020-02-29T01:02:03"),
    COMPACT("STRING", "20200229|19691231|20211107", "20210229|2020011|"),
    ISO(
            "STRING",
            "2020-02-29T23:59:59.999Z|1969-12-31T23:59:59.500Z",
            "2020-02-29T23:59:59Z|2020-02-29T23:59:60.000Z"),
    URL(
            "STRING",
            "http://a.example/p/q.html?k=1&key=x%20y&e=#top|https://b.example:8080|http://c.example?key=|http://d.example/#a?b|http://e.example/a/../b?#|http://f.example/?akey=2&key=3&key=4|https://g.example/é@伟?key=ü\uD83D\uDE00#ß?",
            "|ftp://a.example/x|http://u@a.example/|HTTP://a.example|http://a.example/é|http://a.example:/|a.example|http://a.example/a b"),
    ESCAPED("STRING", "|a+b|a%20b%2Bc|%C3%A9t%c3%a9|é%41|%25%32", "%|%4|%zz|%C3|%FF%41|%+1|%00"),
    ADDRESS(
            "STRING",
            "0.0.0.0|10.1.2.3|255.255.255.255|1.2.3.256|001.02.3.4",
            "|1|1.2|1.2.3.4.5|1..2.3|a.b.c.d|0001.2.3.4"),
    JSON(
            "STRING",
            "{\"a\":\"x\",\"b\":{\"c\":12}}|{ \"b\" : { \"a\" : 1 , \"c\" : \"é}\" } , \"a\" : -1.50 }|{\"a\":1,\"a\":true}|{\"a\":null,\"b\":[{\"c\":1}]}|{\"a\":{\"a\":1},\"b\":\"\\\"a\\\":2\"}|{\"a\":[1,[2,{}]],\"b\":{\"c\":\"\"}}|{}|[{\"a\":1}]|\"a\"|12|true|null||plain text|{\"x\":\"a\",\"a\":\"null\"}|{\"a\":0}",
            "{\"a\":1e3}|{\"a\":-0}|{\"a\":0.0000001}|{\"a\":0.0000000}|{\"a\":01}|{\"a\":\"x\\ny\"}|{\"\\u0061\":1}|{\"a\":1|{\"a\":1,}|{\"a\":1} x|{'a':1}|{\"a\":\"\n\"}|{\"a\":1 2}|{\"a\":tru}|{\"a\":12345678901234567890}|[[[[[[[[[[1]]]]]]]]]]|{\"b\":{\"b\":{\"b\":{\"b\":{\"b\":{\"b\":{\"b\":{\"a\":1}}}}}}},\"a\":2}|nullable|\u0002");

    /** How hard the values are. */
    enum Kind {
        ORDINARY,
        EDGE,
        /** Ordinary, but for text that is not UTF-8. */
        DAMAGED,
        /** Ordinary or edge values, with a few characters of their text changed. */
        MISTYPED
    }

    private static final List<String> DAMAGE =
            List.of(
                    "80",
                    "c3",
                    "c0af",
                    "e282",
                    "e08080",
                    "eda080",
                    "f09f98",
                    "f0808080",
                    "f4908080",
                    "f8888080",
                    "ff",
                    "c3a9a9");
    private static final List<Double> EDGE_DOUBLES =
            List.of(
                    0.0,
                    -0.0,
                    Double.NaN,
                    Double.POSITIVE_INFINITY,
                    Double.NEGATIVE_INFINITY,
                    Double.MIN_VALUE,
                    Double.MAX_VALUE,
                    1.0,
                    -1.0,
                    0.1,
                    -2.5,
                    300.7,
                    16777217.0,
                    3e9,
                    -3e9,
                    1e19,
                    -1e19);

    /**
     * Month ends, the turns of ISO years, and days on which New York or Lord Howe change clocks.
     */
    private static final List<String> DAYS =
            List.of(
                    "2020-01-31",
                    "2020-02-29",
                    "2021-02-28",
                    "2021-01-01",
                    "2021-01-03",
                    "2018-12-31",
                    "2020-12-31",
                    "2021-04-01",
                    "2021-03-14",
                    "2021-11-07",
                    "2021-04-03",
                    "2021-10-02",
                    "2050-07-31");

    private static final List<String> EDGE_DAYS =
            List.of(
                    "0000-01-01",
                    "0001-01-01",
                    "1582-10-10",
                    "1600-01-01",
                    "1899-12-31",
                    "1901-01-02",
                    "1945-08-14",
                    "1969-12-31",
                    "1970-01-01",
                    "2000-02-29",
                    "9999-12-31");

    final LogicalType type;
    private final List<String> ordinary;
    private final List<String> edges;

    Input(String type) {
        this.type = LogicalTypeParser.parse(type, Input.class.getClassLoader());
        this.ordinary = List.of();
        this.edges = List.of();
    }

    /** The values are separated by bars. */
    Input(String type, String ordinary, String edges) {
        this.type = LogicalTypeParser.parse(type, Input.class.getClassLoader());
        this.ordinary = List.of(ordinary.split("\\|", -1));
        this.edges = List.of(edges.split("\\|", -1));
    }

    static Input named(String column) {
        return valueOf(column.replaceAll("\\d", "").toUpperCase(Locale.ROOT));
    }

    /** The first of this type; for text, one with short and long values. */
    static Input holding(LogicalType type) {
        return Types.isText(type)
                ? TEXT
                : Stream.of(values())
                        .filter(input -> input.type.equals(type))
                        .findFirst()
                        .orElseThrow();
    }

    /** One of Flink's internal values. */
    Object next(Kind kind, Random random) {
        if (this == BLANKS || this == NONES) {
            return new GenericArrayData(
                    Stream.generate(() -> random.nextBoolean() ? null : StringData.fromString(""))
                            .limit(this == NONES ? 0 : random.nextInt(3))
                            .toArray());
        }
        if (!PhysicalType.supports(type)) {
            return new NestedInput(kind, random).next(type);
        }
        if (ordinary.isEmpty()) {
            return kind == Kind.EDGE ? edge(random) : ordinary(random);
        }
        if (kind == Kind.MISTYPED && Types.isText(type)) {
            return StringData.fromString(
                    mistype(pick(random.nextInt(3) == 0 ? edges : ordinary, random), random));
        }
        String text = pick(kind == Kind.EDGE ? edges : ordinary, random);
        return switch (type.getTypeRoot()) {
            case VARCHAR ->
                    StringData.fromBytes(
                            kind == Kind.DAMAGED
                                    ? damage(text, random)
                                    : text.getBytes(StandardCharsets.UTF_8));
            case DECIMAL ->
                    decimal(new BigDecimal(text).setScale(Types.scale(type)).unscaledValue());
            case DOUBLE -> Double.valueOf(text);
            default -> narrow(Long.parseLong(text));
        };
    }

    /** Drops, inserts or replaces characters, with those that this column's values have. */
    private String mistype(String text, Random random) {
        List<Integer> alphabet =
                (String.join("", ordinary) + String.join("", edges))
                        .codePoints()
                        .boxed()
                        .distinct()
                        .toList();
        List<Integer> characters = new ArrayList<>(text.codePoints().boxed().toList());
        do {
            int place = random.nextInt(characters.size() + 1);
            int change = random.nextInt(3);
            if (change != 0 && place < characters.size()) {
                characters.remove(place);
            }
            if (change != 1) {
                characters.add(place, pick(alphabet, random));
            }
        } while (random.nextInt(3) == 0);
        return characters.stream().map(Character::toString).collect(Collectors.joining());
    }

    private static byte[] damage(String text, Random random) {
        String intact = HexFormat.of().formatHex(text.getBytes(StandardCharsets.UTF_8));
        return HexFormat.of()
                .parseHex(
                        random.nextBoolean()
                                ? intact + pick(DAMAGE, random)
                                : pick(DAMAGE, random) + intact);
    }

    private Object ordinary(Random random) {
        int small =
                (1 + random.nextInt(random.nextBoolean() ? 4 : 89))
                        * (random.nextBoolean() ? 1 : -1);
        int day = random.nextBoolean() ? day(DAYS, random) : 9000 + 37 * small;
        return switch (type.getTypeRoot()) {
            case BOOLEAN -> random.nextBoolean();
            case FLOAT -> Float.valueOf(small / 2f);
            case DOUBLE -> Double.valueOf(small / 10.0);
            case DECIMAL -> {
                BigInteger unit = BigInteger.TEN.pow(Types.scale(type));
                BigInteger fraction =
                        random.nextBoolean()
                                ? BigInteger.ZERO
                                : new BigInteger(128, random).mod(unit);
                yield decimal(unit.multiply(BigInteger.valueOf(small)).add(fraction));
            }
            case VARBINARY ->
                    Arrays.copyOf(
                            new byte[] {(byte) Math.abs(small), (byte) random.nextInt(2)},
                            random.nextInt(3));
            case VARCHAR ->
                    StringData.fromString(
                            Stream.generate(
                                            () ->
                                                    pick(
                                                            random.nextInt(6) == 0
                                                                    ? List.of("é", "1", " ", "A")
                                                                    : List.of("a", "b"),
                                                            random))
                                    .limit(random.nextInt(12))
                                    .collect(Collectors.joining()));
            case DATE -> day;
            case TIME_WITHOUT_TIME_ZONE ->
                    1000 * pick(List.of(0, 3600, 86_399, random.nextInt(86_400)), random);
            case TIMESTAMP_WITHOUT_TIME_ZONE, TIMESTAMP_WITH_LOCAL_TIME_ZONE ->
                    timestamp(day, random);
            default -> narrow(small);
        };
    }

    private Object edge(Random random) {
        int day =
                random.nextBoolean() ? day(EDGE_DAYS, random) : random.nextInt(-719_528, 2_932_896);
        return switch (type.getTypeRoot()) {
            case TINYINT, SMALLINT, INTEGER, BIGINT -> {
                long least = -1L << (PhysicalType.of(type).width() * Byte.SIZE - 1);
                yield narrow(
                        pick(
                                List.of(
                                        least,
                                        ~least,
                                        least + 1,
                                        -1L,
                                        0L,
                                        1L,
                                        2L,
                                        random.nextLong()),
                                random));
            }
            case FLOAT -> pick(EDGE_DOUBLES, random).floatValue();
            case DOUBLE ->
                    random.nextInt(4) == 0
                            ? random.nextGaussian() * 1000
                            : pick(EDGE_DOUBLES, random);
            case DECIMAL -> {
                int precision = ((DecimalType) type).getPrecision();
                BigInteger limit =
                        BigInteger.TEN.pow(
                                random.nextInt(3) == 0 ? precision : 1 + random.nextInt(precision));
                BigInteger size =
                        pick(
                                List.of(
                                        BigInteger.ZERO,
                                        BigInteger.ONE,
                                        limit.subtract(BigInteger.ONE),
                                        limit.shiftRight(1),
                                        BigInteger.ONE.shiftLeft(63).mod(limit),
                                        new BigInteger(128, random).mod(limit)),
                                random);
                yield decimal(random.nextBoolean() ? size : size.negate());
            }
            case VARBINARY ->
                    HexFormat.of().parseHex(random.nextBoolean() ? pick(DAMAGE, random) : "c3a900");
            case DATE -> day;
            case TIMESTAMP_WITHOUT_TIME_ZONE, TIMESTAMP_WITH_LOCAL_TIME_ZONE ->
                    timestamp(day, random);
            default -> ordinary(random);
        };
    }

    private static int day(List<String> days, Random random) {
        return (int) LocalDate.parse(pick(days, random)).toEpochDay();
    }

    private TimestampData timestamp(int day, Random random) {
        int time =
                pick(
                        List.of(
                                0,
                                1,
                                86_399_999,
                                1_800_000 * random.nextInt(48),
                                random.nextInt(86_400_000)),
                        random);
        return TimestampData.fromEpochMillis(
                TimeUnit.DAYS.toMillis(day) + time,
                this == MILLIS ? 0 : pick(List.of(0, 0, 7, 999_999), random));
    }

    private Object narrow(long value) {
        return switch (type.getTypeRoot()) {
            case TINYINT -> Byte.valueOf((byte) value);
            case SMALLINT -> Short.valueOf((short) value);
            case INTEGER -> Integer.valueOf((int) value);
            default -> Long.valueOf(value);
        };
    }

    private DecimalData decimal(BigInteger unscaled) {
        DecimalType decimal = (DecimalType) type;
        return requireNonNull(
                DecimalData.fromBigDecimal(
                        new BigDecimal(unscaled, decimal.getScale()),
                        decimal.getPrecision(),
                        decimal.getScale()));
    }

    private static <T> T pick(List<T> values, Random random) {
        return values.get(random.nextInt(values.size()));
    }
}
