package io.flinkgpu.runtime.engine.cudf.kernel.operand;

import ai.rapids.cudf.UnaryOp;
import io.flinkgpu.runtime.engine.cudf.kernel.core.CallFrame;
import io.flinkgpu.runtime.engine.cudf.kernel.core.Value;
import java.math.BigInteger;
import org.apache.flink.annotation.Internal;

/**
 * Rounds floats at a decimal place as Flink does, by their decimal text.
 *
 * <p>That text lies on the same side of any number of up to 15 digits as the double does of the
 * double nearest to that number, which one exact division gives.
 */
@Internal
public final class FloatRounding {
    private static final double LIMIT = 1e14;

    /** Flink first rounds to 18 places when it truncates. */
    private static final double TRUNCATION_MARGIN = 2e-18;

    private final CallFrame frame;
    private final Numbers signed;
    private final Numbers size;
    private final Numbers scaled;
    private final double unit;

    /** Of the first argument. */
    public FloatRounding(CallFrame frame, int places) {
        this.frame = frame;
        signed = Numbers.doubles(frame, frame.argument(0));
        size = signed.unary(UnaryOp.ABS);
        unit = BigInteger.TEN.pow(places).doubleValue();
        scaled = size.times(unit);
        frame.declineIf(frame.not(scaled.isBelow(LIMIT)), "a float has too many digits");
    }

    /** The unscaled values, as doubles, with halves away from zero. */
    public Numbers rounded() {
        Numbers down = scaled.unary(UnaryOp.FLOOR);
        return withSign(
                down.plus(1).replaceWhere(size.isBelow(down.plus(0.5).dividedBy(unit)), down));
    }

    public Numbers truncated() {
        Numbers nearest = scaled.plus(0.5).unary(UnaryOp.FLOOR);
        Numbers shortfall = nearest.dividedBy(unit).minus(size);
        Value isShort = shortfall.isAbove(0);
        frame.declineIf(
                frame.and(isShort, shortfall.isBelow(TRUNCATION_MARGIN)),
                "a float might be rounded before it is truncated");
        return withSign(nearest.replaceWhere(isShort, nearest.minus(1)));
    }

    /** The reverse, to the nearest number of the operand's type. */
    public Numbers rescaled(Numbers unscaled) {
        return unscaled.dividedBy(unit);
    }

    /** A decimal has no negative zero, and neither has a difference. */
    private Numbers withSign(Numbers digits) {
        return digits.replaceWhere(signed.isBelow(0), digits.constant(0).minus(digits));
    }
}
