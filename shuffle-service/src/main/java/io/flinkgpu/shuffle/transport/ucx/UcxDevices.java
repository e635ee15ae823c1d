package io.flinkgpu.shuffle.transport.ucx;

import java.io.IOException;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * Restricts UCX to the network interface of the bind host, since it opens sockets on every
 * interface that it uses.
 */
final class UcxDevices {
    private static final Path RDMA_DEVICES = Path.of("/sys/class/infiniband");

    private UcxDevices() {}

    /** UCX's options for that host, other than those that the environment sets. */
    static Map<String, String> options(InetAddress host) throws IOException {
        Map<String, String> options = new TreeMap<>();
        if (host.isLoopbackAddress()) {
            options.put("NET_DEVICES", "lo");
            options.put("SOCKADDR_TLS_PRIORITY", "tcp");
        } else if (!host.isAnyLocalAddress()) {
            NetworkInterface device = NetworkInterface.getByInetAddress(host);
            if (device != null) {
                List<String> names = rdmaPorts();
                names.add(device.getName());
                options.put("NET_DEVICES", String.join(",", names));
            }
        }
        options.keySet().removeIf(name -> System.getenv("UCX_" + name) != null);
        return options;
    }

    /** As UCX names them, such as mlx5_0:1. */
    private static List<String> rdmaPorts() throws IOException {
        List<String> names = new ArrayList<>();
        for (Path device : children(RDMA_DEVICES)) {
            for (Path port : children(device.resolve("ports"))) {
                names.add(device.getFileName() + ":" + port.getFileName());
            }
        }
        return names;
    }

    private static List<Path> children(Path folder) throws IOException {
        if (!Files.isDirectory(folder)) {
            return List.of();
        }
        try (Stream<Path> entries = Files.list(folder)) {
            return entries.sorted().toList();
        }
    }
}
