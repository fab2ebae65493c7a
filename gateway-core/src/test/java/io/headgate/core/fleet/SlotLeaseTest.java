package io.headgate.core.fleet;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SlotLeaseTest {
    private static Report.Slots wanting(int interactive, int batch, int spare) {
        return new Report.Slots(0, 0, 0, List.of(interactive, batch), spare, 0);
    }

    @Test
    void interactiveDemandIsMetFirstAndBatchSplitsTheRest() {
        assertThat(SlotDivision.of(10, List.of(wanting(0, 99, 0), wanting(5, 0, 1), wanting(0, 500, 0))))
                .containsExactly(2, 6, 2);
    }

    @Test
    void theOnlyReplicaWithDemandGetsEverySlot() {
        assertThat(SlotDivision.of(10, List.of(wanting(0, 0, 0), wanting(0, 99, 0), wanting(0, 0, 0))))
                .containsExactly(0, 10, 0);
    }

    @Test
    void slotsThatNobodyWantsAreSpreadEvenly() {
        assertThat(SlotDivision.of(10_000_000, List.of(wanting(0, 0, 0), wanting(0, 0, 0))))
                .containsExactly(5_000_000, 5_000_000);
    }

    @Test
    void spareSlotsNeverTakeBatchsLast() {
        assertThat(SlotDivision.of(2, List.of(wanting(1, 0, 1), wanting(0, 9, 0))))
                .containsExactly(1, 1);
    }

    /** Writes are lost, answers are lost or late, and demand jumps, in any order. */
    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3, 4, 5, 6, 7, 8})
    void replicasNeverRunMoreThanTheLimitTogether(long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        int replicas = random.nextInt(2, 8);
        int limit = random.nextInt(1, 14);
        List<SlotLease> leases = IntStream.range(0, replicas)
                .mapToObj(i -> new SlotLease("r" + i))
                .toList();
        int[] running = new int[replicas];
        Map<String, Report.Slots> store = new HashMap<>();
        Map<Integer, Map<String, Report.Slots>> answers = new HashMap<>();
        int most = 0;
        for (int step = 0; step < 5000; step++) {
            int i = random.nextInt(replicas);
            SlotLease lease = leases.get(i);
            switch (random.nextInt(4)) {
                case 0 -> {
                    List<Integer> wanted = List.of(random.nextInt(4), random.nextInt(20));
                    Report.Slots claim =
                            lease.claim(limit, running[i], random.nextBoolean(), wanted, random.nextInt(2));
                    answers.remove(i);
                    if (random.nextInt(8) > 0) {
                        store.remove("r" + i);
                        answers.put(i, Map.copyOf(store));
                        store.put("r" + i, claim);
                    }
                }
                case 1 -> Optional.ofNullable(answers.remove(i)).ifPresent(claims -> lease.settle(limit, claims));
                case 2 -> running[i] = Math.max(running[i], lease.held());
                default -> running[i] = random.nextInt(running[i] + 1);
            }
            most = Math.max(most, Arrays.stream(running).sum());
        }
        assertThat(most).isEqualTo(limit);
    }
}
