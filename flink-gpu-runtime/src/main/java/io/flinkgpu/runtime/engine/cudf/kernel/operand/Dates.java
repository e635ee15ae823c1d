package io.flinkgpu.runtime.engine.cudf.kernel.operand;

import ai.rapids.cudf.ColumnVector;
import ai.rapids.cudf.ColumnView;
import ai.rapids.cudf.DType;
import io.flinkgpu.runtime.engine.cudf.column.Workspace;
import io.flinkgpu.runtime.engine.cudf.kernel.core.CallFrame;
import io.flinkgpu.runtime.engine.cudf.kernel.core.Value;
import java.time.DayOfWeek;
import java.time.LocalDate;
import java.util.function.Function;
import org.apache.flink.annotation.Internal;

/**
 * A kernel's column of dates, with calendar arithmetic. Flink and cuDF agree on the Gregorian
 * calendar from year 0 to 9999.
 *
 * @param days since 1970, as INT32
 */
@Internal
public record Dates(Numbers days) {
    public static final int LAST_YEAR = 9999;

    /** Some of Flink's functions follow the Julian calendar until shortly before. */
    public static final int FIRST_GREGORIAN_YEAR = 1600;

    public static final int MONTHS_PER_YEAR = 12;
    public static final int DAYS_PER_WEEK = 7;

    /** Years are counted from here, so that the divisions see no negative number. */
    private static final LocalDate ORIGIN = LocalDate.of(-400, 3, 1);

    /** The first day of a month, which may be the 13th of its year. */
    public static Dates firstOf(Numbers year, Numbers month) {
        // A year that starts in March ends with the leap day, and has 153 days in every five
        // months.
        Numbers months =
                year.scoped(
                        whole ->
                                whole.minus(ORIGIN.getYear())
                                        .times(MONTHS_PER_YEAR)
                                        .plus(month)
                                        .minus(ORIGIN.getMonthValue()));
        return new Dates(
                months.scoped(
                        count -> {
                            Numbers years = count.dividedBy(MONTHS_PER_YEAR);
                            return count.remainder(MONTHS_PER_YEAR)
                                    .times(153)
                                    .plus(2)
                                    .dividedBy(5)
                                    .plus(years.times(365))
                                    .plus(years.dividedBy(4))
                                    .minus(years.dividedBy(100))
                                    .plus(years.dividedBy(400))
                                    .plus(ORIGIN.toEpochDay());
                        }));
    }

    /** Declines before the start of a year, and after 9999. */
    public Dates since(int year) {
        days.frame()
                .declineIf(
                        days.isOutside(
                                LocalDate.of(year, 1, 1).toEpochDay(),
                                LocalDate.of(LAST_YEAR, 12, 31).toEpochDay()),
                        "a year is outside " + year + " to " + LAST_YEAR);
        return this;
    }

    public Numbers year() {
        return field(ColumnView::year);
    }

    public Numbers quarter() {
        return field(ColumnView::quarterOfYear);
    }

    public Numbers month() {
        return field(ColumnView::month);
    }

    public Numbers day() {
        return field(ColumnView::day);
    }

    public Numbers dayOfYear() {
        return field(ColumnView::dayOfYear);
    }

    /** From Monday as 1. */
    public Numbers weekDay() {
        return field(ColumnView::weekDay);
    }

    /** The Thursday of the same week, which decides the week's number and year. */
    public Dates thursday() {
        return new Dates(days.minus(weekDay()).plus(DayOfWeek.THURSDAY.getValue()));
    }

    /** A day that the month lacks becomes its last. */
    public Dates plusMonths(Numbers months) {
        CallFrame frame = days.frame();
        frame.declineIf(
                months.isOutside(-LAST_YEAR * MONTHS_PER_YEAR, LAST_YEAR * MONTHS_PER_YEAR),
                "an interval has too many months");
        Workspace work = frame.work();
        return new Dates(
                days.withValue(
                        Value.of(
                                work.reinterpret(
                                        work.own(column().addCalendricalMonths(months.column())),
                                        DType.INT32))));
    }

    private Numbers field(Function<ColumnView, ColumnVector> function) {
        return days.withValue(days.frame().own(function.apply(column())));
    }

    private ColumnView column() {
        return days.frame().work().reinterpret(days.column(), DType.TIMESTAMP_DAYS);
    }
}
