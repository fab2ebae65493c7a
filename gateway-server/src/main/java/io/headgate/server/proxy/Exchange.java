package io.headgate.server.proxy;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.headgate.core.admission.Call;
import io.headgate.core.admission.Decision;
import io.headgate.core.call.CallRecord.Ending;
import io.headgate.core.call.Outcome;
import io.headgate.server.memory.IdempotentCalls;
import io.headgate.server.request.BodyBuffer;
import io.headgate.server.request.Compression;
import io.headgate.server.request.Refusal;
import io.headgate.server.request.RefusedException;
import io.netty.buffer.ByteBuf;
import io.netty.channel.EventLoop;
import io.netty.util.concurrent.Future;
import java.time.Duration;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One client call, from its body to its one ending. The client connection's event loop owns it; events from other
 * threads are posted to that loop and dropped if the state has moved on.
 */
final class Exchange {
    private static final Logger LOG = LoggerFactory.getLogger(Exchange.class);

    /** Inspecting this much takes about half a millisecond. Larger or compressed bodies leave the event loop. */
    private static final int INLINE_BODY_BYTES = 1 << 20;

    private enum State {
        RECEIVING,
        /** The body is being inspected, or other replicas are being asked about the state that it refers to. */
        PREPARING,
        /** Waiting for the answer of an identical call. */
        JOINED,
        /** The scheduler owes a decision. */
        WAITING,
        ATTEMPTING,
        ENDED
    }

    private final ProxyServices services;
    private final Intake intake;
    private final ClientReply reply;
    private final EventLoop loop;
    private State state = State.RECEIVING;
    private @Nullable BodyBuffer body;
    private @Nullable CallPlan plan;
    private @Nullable Call call;
    private @Nullable Attempt attempt;
    private @Nullable ProviderError lastError;
    private @Nullable Runnable stopJoining;
    private @Nullable Future<?> keepAlives;
    private long waitingSinceNanos;
    private boolean submitting;

    /** Takes ownership of {@code body}. */
    Exchange(ProxyServices services, Intake intake, BodyBuffer body, ClientReply reply) {
        this.services = services;
        this.intake = intake;
        this.body = body;
        this.reply = reply;
        loop = reply.connection().channel().eventLoop();
    }

    /** The caller still owns {@code part}. */
    void receive(ByteBuf part, boolean last) {
        BodyBuffer received = requireNonNull(body);
        try {
            received.append(part);
            if (last) {
                state = State.PREPARING;
                body = null;
                if (received.size() <= INLINE_BODY_BYTES && intake.compression() == Compression.NONE) {
                    parsed(ParsedBody.of(intake, received));
                } else {
                    services.inspectors().execute(() -> parseOffLoop(received));
                }
            }
        } catch (RefusedException e) {
            interrupt(e.refusal());
        }
    }

    private void parseOffLoop(BodyBuffer received) {
        try {
            ParsedBody parsed = ParsedBody.of(intake, received);
            post(() -> parsed(parsed));
        } catch (RefusedException e) {
            post(() -> interrupt(e.refusal()));
        } catch (RuntimeException | Error e) {
            post(() -> crashed(e));
        }
    }

    private void parsed(ParsedBody parsed) {
        if (state != State.PREPARING) {
            parsed.buffer().release();
            return;
        }
        body = parsed.buffer();
        CallPlanner planner = new CallPlanner(intake, parsed);
        reply.trail.model = planner.model();
        reply.trail.streamed = parsed.inspection().streamed();
        CompletionStage<?> fetching = services.owners().fetchUnknown(planner.referenceKeys());
        if (fetching == null) {
            plan(planner);
        } else {
            fetching.whenComplete((result, failure) -> post(() -> plan(planner)));
        }
    }

    private void plan(CallPlanner planner) {
        if (state != State.PREPARING) {
            return;
        }
        try {
            plan = planner.plan(services.owners());
        } catch (RefusedException e) {
            interrupt(e.refusal());
            return;
        }
        reply.trail.size = plan.spec().size();
        Duration interval = intake.settings().config().proxy().keepAliveInterval();
        if (plan.spec().streamed() && !interval.isZero()) {
            long nanos = interval.toNanos();
            keepAlives = loop.scheduleWithFixedDelay(reply::sendKeepAlive, nanos, nanos, NANOSECONDS);
        }
        String idempotencyKey = intake.idempotencyKey();
        if (idempotencyKey == null) {
            submit(plan);
        } else {
            state = State.JOINED;
            claim(idempotencyKey, plan);
        }
    }

    private void claim(String key, CallPlan planned) {
        if (state != State.JOINED) {
            return;
        }
        IdempotentCalls.Claim claim = services.idempotentCalls()
                .claim(intake.client().name(), key, planned.body().digest(), () -> post(() -> claim(key, planned)));
        switch (claim) {
            case IdempotentCalls.Recording recording -> {
                reply.recordInto(recording);
                submit(planned);
            }
            case IdempotentCalls.Running running -> stopJoining = running.stopWaiting();
            case IdempotentCalls.Answer answer -> {
                ended();
                Answers.replay(answer, reply);
            }
            case IdempotentCalls.Conflict _ ->
                interrupt(Refusal.permanent(
                        422,
                        "idempotency_key_reused",
                        "This Idempotency-Key was already used for a different request."));
        }
    }

    private void submit(CallPlan planned) {
        call = new Call(planned.spec(), this::deliver);
        startWaiting();
        submitting = true;
        services.admission().submit(call);
        submitting = false;
    }

    private void startWaiting() {
        state = State.WAITING;
        waitingSinceNanos = System.nanoTime();
    }

    /** Runs on whichever thread made the decision. Only this call's own submit may act on it without a hop. */
    private void deliver(Decision decision) {
        if (loop.inEventLoop() && submitting) {
            submitting = false;
            guard(() -> decided(decision));
        } else {
            post(() -> decided(decision));
        }
    }

    private void decided(Decision decision) {
        if (state != State.WAITING) {
            if (decision instanceof Decision.Granted late) {
                services.admission().finish(late.ticket(), new Outcome.Unused());
            }
            return;
        }
        reply.trail.decided(decision);
        switch (decision) {
            case Decision.Granted grant -> {
                state = State.ATTEMPTING;
                attempt = new Attempt(services, this, requireNonNull(plan), grant, reply);
                attempt.start();
            }
            case Decision.Refused refused -> {
                ended();
                Answers.refuse(refused, intake, lastError, reply);
            }
        }
    }

    /** The attempt is about to report a failure that the scheduler may retry. */
    void attemptFailed(ProviderError error, CallPlan forRetry) {
        plan = forRetry;
        attempt = null;
        lastError = error;
        startWaiting();
    }

    /** No other attempt can follow, so the body has served its purpose. */
    void releaseBody() {
        if (body != null) {
            body.release();
            body = null;
        }
    }

    /** Lets go of everything. Whoever calls this ends the reply next. */
    void ended() {
        state = State.ENDED;
        attempt = null;
        releaseBody();
        if (keepAlives != null) {
            keepAlives.cancel(false);
        }
        if (stopJoining != null) {
            stopJoining.run();
        }
    }

    void clientDrained() {
        if (attempt != null) {
            attempt.resume();
        }
    }

    void clientLeft() {
        if (reply.isAwaited(() -> post(this::clientLeft))) {
            // The usual repeat is this same caller after its timeout, and it wants this call's answer.
            clientDrained();
        } else if (attempt != null && attempt.isAnswered()) {
            attempt.completeEarly();
        } else if (stop()) {
            reply.abort(Ending.CANCELLED);
        }
    }

    /** Ends the call with the gateway's own error, whatever state it is in. */
    void interrupt(Refusal refusal) {
        if (stop()) {
            reply.fail(refusal, ErrorShapes.headers(refusal), reply.hasBegun() ? Ending.ABORTED : Ending.REFUSED);
        }
    }

    /** Takes the call out of the queue or away from its provider. Returns false if it had already ended. */
    private boolean stop() {
        State was = state;
        Attempt running = attempt;
        ended();
        if (was == State.WAITING) {
            reply.trail.waitNanos += System.nanoTime() - waitingSinceNanos;
            services.admission().cancel(requireNonNull(call));
        } else if (running != null) {
            running.cancel();
        }
        return was != State.ENDED;
    }

    private void post(Runnable event) {
        loop.execute(() -> guard(event));
    }

    /** A bug or a failed allocation must cost one call, and neither leave its client waiting nor leak its slot. */
    void guard(Runnable event) {
        try {
            event.run();
        } catch (RuntimeException | Error e) {
            crashed(e);
        }
    }

    private void crashed(Throwable cause) {
        LOG.error("Call {} ended with an internal error", reply.trail.requestId, cause);
        reply.connection().stopReading();
        try {
            interrupt(Refusal.permanent(500, "internal_error", "The gateway failed; its log has the cause."));
        } finally {
            reply.connection().closeWhenFlushed();
        }
    }
}
