package io.flinkgpu.formats.time;

import java.time.ZoneId;
import java.util.TimeZone;

/** Changes the JVM's time zone until it is closed. */
public final class DefaultZone implements AutoCloseable {
    private final TimeZone original = TimeZone.getDefault();

    public DefaultZone(String id) {
        set(id);
    }

    public void set(String id) {
        TimeZone.setDefault(TimeZone.getTimeZone(ZoneId.of(id)));
    }

    @Override
    public void close() {
        TimeZone.setDefault(original);
    }
}
