package io.flinkgpu.runtime.service;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

class ServicesTest {
    private interface Pool extends AutoCloseable {}

    private interface Cache extends AutoCloseable {}

    private final Services services = new Services();
    private final List<String> closed = new ArrayList<>();

    @Test
    void createsEachOnceAndClosesAnObjectBeforeWhatItUses() {
        assertThat(services.find(Cache.class)).isEmpty();
        Cache cache =
                services.get(
                        Cache.class,
                        () -> {
                            services.get(Pool.class, () -> () -> closed.add("pool"));
                            return () -> closed.add("cache");
                        });
        assertThat(services.get(Cache.class, () -> () -> closed.add("second"))).isSameAs(cache);

        services.close();
        services.close();
        assertThat(closed).containsExactly("cache", "pool");
    }

    @Test
    void aFailedStartIsTriedAgain() {
        assertThatThrownBy(() -> services.get(Integer.class, () -> Integer.valueOf("x")))
                .isInstanceOf(NumberFormatException.class);
        assertThat(services.get(Integer.class, () -> 7)).isEqualTo(7);
    }

    @Test
    void whatComesTooLateIsClosedAndRefused() {
        services.close();
        assertThatThrownBy(() -> services.get(Pool.class, () -> () -> closed.add("pool")))
                .hasMessageContaining("shutting down");
        assertThat(closed).containsExactly("pool");
    }

    @Test
    void oneStartDoesNotHoldUpAnother() {
        String result =
                services.get(
                        String.class,
                        () ->
                                CompletableFuture.supplyAsync(
                                                () -> services.get(Integer.class, () -> 7))
                                        .orTimeout(1, TimeUnit.MINUTES)
                                        .join()
                                        .toString());
        assertThat(result).isEqualTo("7");
    }
}
