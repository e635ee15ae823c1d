package io.flinkgpu.cli.report;

import io.flinkgpu.hook.Forecast;

/** An estimated amount of data, and what the estimate rests on. */
record Volume(double bytes, Forecast.Basis basis) {
    static final Volume NONE = new Volume(0, Forecast.Basis.DATA);

    static Volume of(Forecast.Node node) {
        return new Volume(node.bytes(), node.basis());
    }

    Volume plus(Volume other) {
        return new Volume(bytes + other.bytes, basis.and(other.basis));
    }

    Volume max(Volume other) {
        return bytes >= other.bytes ? this : other;
    }

    @Override
    public String toString() {
        return switch (basis) {
            case DATA -> ReportPhrases.bytes(Math.round(bytes));
            case STAND_IN -> "~" + ReportPhrases.bytes(Math.round(bytes));
            case UNKNOWN -> "unknown";
        };
    }
}
