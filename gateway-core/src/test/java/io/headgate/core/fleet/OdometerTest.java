package io.headgate.core.fleet;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class OdometerTest {
    private static final long LINGER = 100;

    private final Odometer odometer = new Odometer(1, LINGER, 0);

    private Odometer.Reading read(double total, long sequence, long now) {
        return odometer.read(new double[] {total}, false, sequence, now);
    }

    @Test
    void aReaderWhoMissesReportsCountsEverythingOnce() {
        Odometer.Reading first = read(3, 1, 0);
        read(5, 2, 1);
        assertThat(first.addedAfter(0, null)).containsExactly(3);
        assertThat(read(9, 3, 2).addedAfter(1, first)).containsExactly(6);
    }

    @Test
    void aTotalThatRestsIsLeftOutAndItsRestartIsNoRefund() {
        Odometer.Reading first = read(50, 1, 0);
        assertThat(read(50, 2, LINGER)).isNull();
        assertThat(read(52, 3, LINGER + 1).addedAfter(1, first)).containsExactly(2);
    }

    @Test
    void aTotalThatAnEarlierReportHadNoRoomForIsNotCountedFromItsStart() {
        read(50, 1, 0);
        assertThat(read(52, 3, 2).addedAfter(2, null)).containsExactly(0);
    }
}
