package io.headgate.admin;

import static io.headgate.core.status.ChannelStatus.State.ACTIVE;
import static io.headgate.core.status.ChannelStatus.State.DOWN;
import static io.headgate.core.status.ChannelStatus.State.DRAINED;
import static io.headgate.core.status.ChannelStatus.State.PARKED;
import static org.assertj.core.api.Assertions.assertThat;

import io.headgate.core.status.ChannelStatus;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class ChannelTroublesTest {
    @Test
    void eachTroubleAndItsEndAreToldOnce() {
        List<String> lines = new ArrayList<>();
        ChannelTroubles troubles = new ChannelTroubles(line -> lines.add("WARN " + line), lines::add);

        for (ChannelStatus.State state : List.of(ACTIVE, DRAINED, ACTIVE, DOWN, DOWN, PARKED, PARKED, ACTIVE, ACTIVE)) {
            troubles.compare(
                    List.of(new ChannelStatus("main", "openai", "main", state, "why", 0, 0, 0, -1, null, List.of())));
        }

        assertThat(lines)
                .containsExactly(
                        "WARN Channel main is down: why", "WARN Channel main is parked: why", "Channel main is active");
    }
}
