package io.headgate.core.admission;

import static java.util.Objects.requireNonNullElse;

import io.headgate.core.budget.Debit;
import io.headgate.core.budget.LearnedState;
import io.headgate.core.call.CallSpec;
import io.headgate.core.call.Outcome;
import io.headgate.core.call.Usage;
import io.headgate.core.call.WaitCause;
import io.headgate.core.config.ClassConfig;
import io.headgate.core.config.ClientConfig;
import io.headgate.core.config.Policy;
import io.headgate.core.provider.Reading;
import io.headgate.core.retry.RetryBudget;
import io.headgate.core.status.SchedulerStatus;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * Decides when and where each call goes. An event and the time go in; decisions and the next wake-up time come out.
 *
 * <p>Not thread-safe: the caller holds one lock around every method, and reads the clock inside it. {@code now} is
 * monotonic nanoseconds, from about zero. Decisions are appended to {@code out}, to be acted on after the lock is
 * released. After every event the caller arms a timer for {@link #nextWakeNanos}.
 */
public final class Scheduler {
    private final RandomGenerator random;
    private final Channels channels = new Channels();
    private final RetryBudget retryBudget;
    private final Dispatcher dispatcher;
    private final RetryPolicy retryPolicy;

    private Map<String, Client> clients = Map.of();
    private List<ClassConfig> classes;
    private Router router;
    private @Nullable FleetMember fleet;
    private long calls;

    public Scheduler(Policy policy, RandomGenerator random, long now) {
        this.random = random;
        this.classes = policy.classes();
        this.router = new Router(policy, channels);
        this.retryBudget = new RetryBudget(policy.retries());
        this.dispatcher = new Dispatcher(policy, router, retryBudget, random);
        this.retryPolicy = new RetryPolicy(retryBudget, dispatcher, random);
        channels.configure(policy.channels(), now);
        configureClients(policy, now);
    }

    /**
     * Makes this scheduler one of a fleet. Call it before the first {@link #submit}.
     *
     * @param assumedSize how many replicas share the limits if the store never answers
     */
    public FleetMember join(String id, int assumedSize, long now) {
        fleet = new FleetMember(id, assumedSize, channels, dispatcher, retryBudget);
        fleet.configure(clients.values(), classes.size(), now);
        return fleet;
    }

    public void submit(Call call, long now, List<Decision> out) {
        CallSpec spec = call.spec();
        Client client = clients.get(spec.client());
        Route route = router.route(spec, spec.model());
        if (client == null || route.targets.isEmpty()) {
            Refusal refusal = client == null ? Refusal.NOT_ALLOWED : Router.unroutable(spec);
            out.add(refusal.toDecision(call, 0, WaitCause.NONE, random));
            return;
        }
        Admission admission = new Admission(call, client, route, calls++, now);
        Refusal overQuota = client.overQuota(admission.estimate, now);
        if (overQuota != null) {
            out.add(overQuota.toDecision(call, 0, WaitCause.NONE, random));
            return;
        }
        admission.begin(now);
        admission.classify(classes);
        if (fleet != null && client.fleet != null && client.fleet.needsConfirming()) {
            admission.awaitPeers(client.fleet);
            dispatcher.backOff(admission, Math.min(fleet.roundTripNanos(), admission.maxWaitNanos), now, out);
            return;
        }
        dispatcher.admit(admission, now, out);
        dispatcher.dispatch(now, out);
    }

    /** Returns true if the call was waiting, and false if a decision is already on its way. */
    public boolean cancel(Call call, long now, List<Decision> out) {
        Admission admission = call.admission;
        if (admission == null || admission.state == Admission.State.RUNNING) {
            return false;
        }
        dispatcher.withdraw(admission, now);
        admission.end(admission.attempts == 0 ? null : Usage.NONE, now);
        dispatcher.dispatch(now, out);
        return true;
    }

    /** The request left later than it was granted, as on a new connection. */
    public void sent(Ticket ticket, long now) {
        for (Debit debit : ticket.debits) {
            debit.sentAt(now);
        }
    }

    /** A response's headers arrived, with any status and perhaps no readings. */
    public void headers(Ticket ticket, int status, List<Reading> readings, long now, List<Decision> out) {
        requireOpen(ticket);
        Feedback.headers(ticket, status, readings, now);
        // An error's meaning comes with its body, so nothing is sent on the strength of its headers.
        if (status < 400) {
            dispatcher.changed(ticket.target, now);
            dispatcher.dispatch(now, out);
        }
    }

    /** Ends an attempt. Only {@link Outcome.Failed} leads to another decision for its call. */
    public void finish(Ticket ticket, Outcome outcome, long now, List<Decision> out) {
        requireOpen(ticket);
        dispatcher.release(ticket, now);
        Usage usage = Feedback.finished(ticket, outcome, now);
        if (ticket.target.channel().removed) {
            channels.forgetRemoved();
        }
        Admission call = ticket.admission;
        if (!(outcome instanceof Outcome.Failed failed)) {
            call.end(outcome instanceof Outcome.Unused && call.attempts == 1 ? null : usage, now);
        } else if (rebind(call, now, out)) {
            retryPolicy.retry(ticket, failed.failure(), now, out);
        }
        dispatcher.dispatch(now, out);
    }

    public void tick(long now, List<Decision> out) {
        // A call that can go at its deadline goes.
        dispatcher.dispatch(now, out);
        for (Admission call = dispatcher.expire(now, out); call != null; call = dispatcher.expire(now, out)) {
            if (rebind(call, now, out) && confirm(call, now, out)) {
                dispatcher.admit(call, now, out);
            }
        }
        dispatcher.dispatch(now, out);
    }

    /** Refuses a call that other replicas' calls have put over its client's quota while it waited. */
    private boolean confirm(Admission call, long now, List<Decision> out) {
        Refusal overQuota = call.confirm(now);
        if (overQuota != null) {
            dispatcher.refuse(call, overQuota, now, out);
        }
        return overQuota == null;
    }

    /** When {@link #tick} is next due; {@link Long#MAX_VALUE} when nothing waits. */
    public long nextWakeNanos() {
        return dispatcher.nextWakeNanos();
    }

    /** Budgets, health, drains and waiting calls carry over by name; a removed channel drains. */
    public void reconfigure(Policy policy, long now, List<Decision> out) {
        classes = policy.classes();
        channels.configure(policy.channels(), now);
        configureClients(policy, now);
        retryBudget.configure(policy.retries());
        if (fleet != null) {
            fleet.configure(clients.values(), classes.size(), now);
        }
        router = new Router(policy, channels);
        for (Admission call : dispatcher.reconfigure(policy, router, now)) {
            if (rebind(call, now, out)) {
                dispatcher.requeue(call, now);
            }
        }
        dispatcher.shedOverflow(now, out);
        tick(now, out);
    }

    private void configureClients(Policy policy, long now) {
        Map<String, Client> configured = new LinkedHashMap<>();
        for (ClientConfig config : policy.clients().isEmpty() ? List.of(ClientConfig.ANONYMOUS) : policy.clients()) {
            Client client = clients.get(config.name());
            if (client == null) {
                client = new Client(config, now);
            } else {
                client.configure(config, now);
            }
            configured.put(config.name(), client);
        }
        clients = configured;
    }

    /** Brings a call that was let in earlier under the present policy, or refuses it. */
    private boolean rebind(Admission call, long now, List<Decision> out) {
        CallSpec spec = call.spec();
        boolean allowed = clients.get(spec.client()) == call.client
                && (spec.model().isEmpty() || call.client.config().models().contains(spec.model()));
        call.route = router.route(spec, requireNonNullElse(call.degradedTo, spec.model()));
        if (!allowed || call.route.targets.isEmpty()) {
            dispatcher.refuse(call, allowed ? Router.unroutable(spec) : Refusal.NOT_ALLOWED, now, out);
            return false;
        }
        call.classify(classes);
        return true;
    }

    /** Returns false when there is no such channel. Resuming also ends a channel's parking. */
    public boolean setDrained(String channel, boolean drained, long now, List<Decision> out) {
        ProviderChannel found = channels.named(channel);
        if (found == null) {
            return false;
        }
        found.setDrained(drained, now);
        dispatcher.changedAll(now);
        dispatcher.dispatch(now, out);
        return true;
    }

    /** For shutdown: refuses every waiting call, and from now on any that would have to wait. */
    public void refuseWaiting(long now, List<Decision> out) {
        dispatcher.close(now, out);
    }

    public SchedulerStatus status(long now) {
        return new SchedulerStatus(
                channels.all().stream().map(channel -> channel.status(now)).toList(),
                dispatcher.queue().status(now),
                clients.values().stream()
                        .filter(client -> client.open() > 0)
                        .map(Client::status)
                        .toList(),
                retryBudget.available(now));
    }

    public LearnedState learned(long now) {
        return channels.learned(now);
    }

    /** Takes up what an earlier process learned {@code elapsedNanos} ago. Call it before the first {@link #submit}. */
    public void restore(LearnedState state, long elapsedNanos, long now) {
        channels.restore(state, Math.max(0, elapsedNanos), now);
    }

    /** For simulations and tests; it takes time in proportion to all that the scheduler holds. */
    public void checkInvariants(long now) {
        Invariants.check(channels, clients.values(), dispatcher, now);
    }

    private static void requireOpen(Ticket ticket) {
        if (ticket.finished) {
            throw new IllegalStateException("This ticket was already finished.");
        }
    }
}
