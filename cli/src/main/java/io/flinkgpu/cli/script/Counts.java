package io.flinkgpu.cli.script;

import java.util.Locale;
import org.apache.flink.annotation.Internal;

/** Puts counts into words. */
@Internal
public final class Counts {
    private Counts() {}

    /** Such as "1 row" or "12,000 rows". */
    public static String rows(long count) {
        return count == 1 ? "1 row" : String.format(Locale.ROOT, "%,d rows", count);
    }
}
