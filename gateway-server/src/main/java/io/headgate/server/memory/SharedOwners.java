package io.headgate.server.memory;

import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletionStage;

/** Other replicas' memory of owners. Neither method may block. */
public interface SharedOwners {
    void publish(long key, Owner owner);

    /** Completes soon and never exceptionally, with those of the keys that it found. */
    CompletionStage<Map<Long, Owner>> fetch(List<Long> keys);
}
