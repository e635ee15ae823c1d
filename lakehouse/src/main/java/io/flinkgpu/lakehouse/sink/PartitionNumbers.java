package io.flinkgpu.lakehouse.sink;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.apache.flink.annotation.Internal;

/** Numbers a connector's partition keys from 0, as they first appear. */
@Internal
public final class PartitionNumbers<K> {
    private final UnaryOperator<K> copy;
    private final Map<K, Integer> numbers = new HashMap<>();
    private final List<K> keys = new ArrayList<>();

    /**
     * @param copy is needed because the connectors reuse a key for the next row
     */
    public PartitionNumbers(UnaryOperator<K> copy) {
        this.copy = copy;
    }

    public int numberOf(K key) {
        Integer known = numbers.get(key);
        if (known != null) {
            return known;
        }
        K kept = copy.apply(key);
        numbers.put(kept, keys.size());
        keys.add(kept);
        return keys.size() - 1;
    }

    public K key(int number) {
        return keys.get(number);
    }
}
