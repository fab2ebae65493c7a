package io.headgate.core.admission;

import java.util.Comparator;
import java.util.NavigableSet;
import java.util.TreeSet;

/** One client's calls in one lane, oldest first. The scheduler's lock owns it. */
final class Flow {
    final Lane lane;
    final FairShare.Share share;
    final long id;
    final NavigableSet<Admission> calls = new TreeSet<>(Comparator.comparingLong(call -> call.sequence));

    /** The share's start tag when the flow was last sorted into its lane. */
    double start;

    /** How much of the queue it takes up, in bytes and places together. */
    long footprint;

    Flow(Lane lane, FairShare.Share share, long id) {
        this.lane = lane;
        this.share = share;
        this.id = id;
        this.start = share.start;
    }
}
