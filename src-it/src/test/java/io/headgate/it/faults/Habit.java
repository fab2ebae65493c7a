package io.headgate.it.faults;

/** What a client does with one call. */
enum Habit {
    PLAIN(1640),
    GZIPS_ITS_BODY(40),
    SENDS_A_LARGE_BODY(4),
    UPLOADS_SLOWLY(30),
    PIPELINES(20),
    LEAVES_AND_REPEATS(30),
    READS_SLOWLY(1),
    HAS_A_WRONG_KEY(20),
    SENDS_BROKEN_JSON(20),
    BREAKS_ITS_FRAMING(10),
    HALF_CLOSES(24),
    LEAVES_IN_THE_HEAD(10),
    LEAVES_IN_THE_BODY(20),
    /** While it is inspected, queued, connecting, at the provider or backing off, as chance has it. */
    LEAVES_WHILE_WAITING(80),
    LEAVES_IN_THE_REPLY(50),
    STOPS_READING(1);

    static final Odds<Habit> ODDS = new Odds<>(values(), habit -> habit.weight);

    private final int weight;

    Habit(int weight) {
        this.weight = weight;
    }
}
