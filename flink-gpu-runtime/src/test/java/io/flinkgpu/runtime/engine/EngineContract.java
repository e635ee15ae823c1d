package io.flinkgpu.runtime.engine;

import io.flinkgpu.runtime.testing.TestContext;
import org.junit.jupiter.api.Nested;

/** What every {@link Engine} must do. Each engine has one subclass. */
abstract class EngineContract {
    abstract TestContext open();

    @Nested
    class Memory extends MemoryContract {
        Memory() {
            super(EngineContract.this::open);
        }
    }

    @Nested
    class Copies extends CopyContract {
        Copies() {
            super(EngineContract.this::open);
        }
    }

    @Nested
    class Trees extends NestedContract {
        Trees() {
            super(EngineContract.this::open);
        }
    }

    @Nested
    class Timestamps extends TimestampContract {
        Timestamps() {
            super(EngineContract.this::open);
        }
    }

    @Nested
    class Partitions extends PartitionContract {
        Partitions() {
            super(EngineContract.this::open);
        }
    }

    @Nested
    class Sorting extends SortContract {
        Sorting() {
            super(EngineContract.this::open);
        }
    }

    @Nested
    class Grouping extends GroupContract {
        Grouping() {
            super(EngineContract.this::open);
        }
    }

    @Nested
    class Collecting extends CollectContract {
        Collecting() {
            super(EngineContract.this::open);
        }
    }

    @Nested
    class Summing extends SumContract {
        Summing() {
            super(EngineContract.this::open);
        }
    }

    @Nested
    class Windows extends RangeContract {
        Windows() {
            super(EngineContract.this::open);
        }
    }

    @Nested
    class Joining extends JoinContract {
        Joining() {
            super(EngineContract.this::open);
        }
    }
}
