package io.headgate.server.wire;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class BytesTest {

    @Test
    void aShortRangeHoldsOnlyWhatLiesWithinIt() {
        for (int place = 0; place < 32; place++) {
            byte[] bytes = Bytes.ascii("]".repeat(place) + "\\" + "]".repeat(40));
            for (int to = 1; to < 32; to++) {
                assertThat(Bytes.holds(bytes, 1, to, '\\')).isEqualTo(place >= 1 && place < to);
            }
        }
    }
}
