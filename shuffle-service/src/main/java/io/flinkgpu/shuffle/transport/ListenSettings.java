package io.flinkgpu.shuffle.transport;

import io.flinkgpu.GpuOptions;
import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Iterator;
import org.apache.flink.annotation.Internal;
import org.apache.flink.util.NetUtils;

/**
 * The host and ports on which a transport listens, and how long it waits for a peer.
 *
 * @param ports a range in Flink's notation
 */
@Internal
public record ListenSettings(InetAddress host, String ports, Duration timeout) {
    /** Binds a listener, or fails if the address is taken. */
    public interface Binder<T> {
        T bind(InetSocketAddress address) throws Exception;
    }

    /** Binds to the first free port of the range. */
    public <T> T bind(String transport, Binder<T> binder) throws BindException {
        Exception last = null;
        for (Iterator<Integer> each = NetUtils.getPortRangeFromString(ports); each.hasNext(); ) {
            try {
                return binder.bind(new InetSocketAddress(host, each.next()));
            } catch (Exception e) {
                last = e;
            }
        }
        BindException failure =
                new BindException(
                        String.format(
                                "The %s transport cannot listen on %s at any port of '%s' (%s). Give %s a"
                                        + " free port for each transport of each TaskManager on this machine.",
                                transport,
                                host.getHostAddress(),
                                ports,
                                last,
                                GpuOptions.SHUFFLE_PORT.key()));
        failure.initCause(last);
        throw failure;
    }

    /** The failure of a call that has waited for the whole timeout. */
    public IOException timeoutFailure() {
        return new IOException(
                String.format(
                        "no answer within %d ms, which is %s",
                        timeout.toMillis(), GpuOptions.SHUFFLE_TIMEOUT.key()));
    }
}
