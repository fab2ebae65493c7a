package io.headgate.core.admission;

import static java.util.Objects.requireNonNull;

import io.headgate.core.call.WaitCause;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** The calls of one class that wait for one route, in the order that is fair. The scheduler's lock owns it. */
final class Lane {
    /** Bounds the search for a call that can still be on time. */
    private static final int PROMPT_REACH = 128;

    final Route route;
    final int rank;
    final FairShare fairShare;

    /** What held its first call back when it was last tried. */
    WaitCause cause;

    /** In the dispatcher's present round: how many of its calls could not go. */
    int passedOver;

    private final Map<Client, Flow> flows = new HashMap<>();
    private final NavigableSet<Flow> byTurn =
            new TreeSet<>(Comparator.<Flow>comparingDouble(flow -> flow.start).thenComparingLong(flow -> flow.id));
    private int calls;

    Lane(Route route, int rank, FairShare fairShare, WaitCause cause) {
        this.route = route;
        this.rank = rank;
        this.fairShare = fairShare;
        this.cause = cause;
    }

    int size() {
        return calls;
    }

    Flow add(Admission call) {
        FairShare.Share share = fairShare.join(call);
        Flow flow = flows.get(call.client);
        if (flow == null) {
            flow = new Flow(this, share, call.sequence);
            flows.put(call.client, flow);
            byTurn.add(flow);
        }
        flow.calls.add(call);
        calls++;
        return flow;
    }

    Flow remove(Admission call) {
        Flow flow = requireNonNull(flows.get(call.client));
        flow.calls.remove(call);
        calls--;
        fairShare.leave(call, flow.share);
        if (flow.calls.isEmpty()) {
            flows.remove(call.client);
            byTurn.remove(flow);
        }
        return flow;
    }

    /** Start tags only grow, so a flow that was served, here or in another lane, is moved back when it comes up. */
    Flow firstFlow() {
        Flow first = byTurn.first();
        while (first.start != first.share.start) {
            byTurn.remove(first);
            first.start = first.share.start;
            byTurn.add(first);
            first = byTurn.first();
        }
        return first;
    }

    /** The call that has {@code ahead} others before it, or null. */
    @Nullable
    Admission peek(int ahead) {
        if (ahead >= calls) {
            return null;
        }
        Flow first = firstFlow();
        if (ahead == 0) {
            return first.calls.first();
        }
        List<Tagged> nearest = new ArrayList<>();
        Iterator<Flow> flowsInTurn = byTurn.iterator();
        for (int flowsSeen = 0; flowsSeen <= ahead && flowsInTurn.hasNext(); flowsSeen++) {
            Flow flow = flowsInTurn.next();
            Iterator<Admission> oldestFirst = flow.calls.iterator();
            double start = flow.share.start;
            for (int callsSeen = 0; callsSeen <= ahead && oldestFirst.hasNext(); callsSeen++) {
                Admission call = oldestFirst.next();
                nearest.add(new Tagged(start, call));
                start += call.queuedTokens / flow.share.weight;
            }
        }
        nearest.sort(Comparator.comparingDouble(Tagged::start));
        return nearest.get(ahead).call();
    }

    /** The oldest of the client's newest calls that have not waited too long to be on time, or null. */
    @Nullable
    Admission oldestPrompt(Client client, long now) {
        Iterator<Admission> newestFirst =
                requireNonNull(flows.get(client)).calls.descendingIterator();
        Admission oldest = null;
        for (int seen = 0; seen < PROMPT_REACH && newestFirst.hasNext(); seen++) {
            Admission call = newestFirst.next();
            if (call.waitedNanos(now) > Hold.PROMPT_NANOS) {
                break;
            }
            oldest = call;
        }
        return oldest;
    }

    private record Tagged(double start, Admission call) {}
}
