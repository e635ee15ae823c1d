package io.flinkgpu.cli.compare;

/** What the comparison of one query found. */
enum Verdict {
    SAME("same"),

    /** Neither run gave a row, so no value was checked. */
    EMPTY("empty"),

    /** What was checked agrees, but some columns or some of the input were left out. */
    PARTLY_COMPARED("partly compared"),

    NOT_COMPARED("not compared"),

    /** It fails with and without the plugin. */
    FAILED("failed"),

    DIFFERENT("DIFFERENT");

    private final String words;

    Verdict(String words) {
        this.words = words;
    }

    @Override
    public String toString() {
        return words;
    }
}
