package io.headgate.server.wire;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class DateHeaderTest {
    @Test
    void eachHeaderGivesItsOwnTimeWhateverCameBefore() {
        assertThat(DateHeader.epochMillis("Thu, 01 Jan 1970 00:00:01 GMT", -1)).isEqualTo(1_000);
        assertThat(DateHeader.epochMillis("Thu, 01 Jan 1970 00:00:01 GMT", -1)).isEqualTo(1_000);
        assertThat(DateHeader.epochMillis("Thu, 01 Jan 1970 00:00:02 GMT", -1)).isEqualTo(2_000);
        assertThat(DateHeader.epochMillis("soon", -1)).isEqualTo(-1);
        assertThat(DateHeader.epochMillis("soon", -2)).isEqualTo(-2);
        assertThat(DateHeader.epochMillis(null, -3)).isEqualTo(-3);
    }
}
