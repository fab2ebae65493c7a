package io.headgate.server.proxy;

import static java.util.Objects.requireNonNull;

import io.headgate.core.admission.Decision;
import io.headgate.core.call.AttemptRecord;
import io.headgate.core.call.CallRecord.Ending;
import io.headgate.core.call.Outcome;
import io.headgate.core.call.Usage;
import io.headgate.core.config.ChannelConfig;
import io.headgate.core.config.Timeouts;
import io.headgate.core.provider.Failure;
import io.headgate.server.reply.UsageTally;
import io.headgate.server.request.Refusal;
import io.headgate.server.request.Route;
import io.headgate.server.upstream.ConnectFailures;
import io.headgate.server.upstream.ConnectionPool;
import io.headgate.server.upstream.Destination;
import io.headgate.server.upstream.ProviderConnection;
import io.headgate.server.upstream.ResponseListener;
import io.headgate.server.wire.HeadWriter;
import io.netty.buffer.ByteBuf;
import io.netty.handler.codec.http.EmptyHttpHeaders;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.util.concurrent.Future;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * One provider call under one grant. Every way out passes through {@link #settle}, once, so its slot cannot leak. The
 * exchange's event loop owns it.
 */
final class Attempt implements ResponseListener {
    /** A body up to this size is copied behind its head; a larger one is sent from where it lies. */
    private static final int COPIED_BODY_BYTES = 8 << 10;

    final CallPlan plan;
    final Destination destination;
    final ClientReply reply;
    final Timeouts timeouts;
    final ReplyAllowance allowance;
    private final ProxyServices services;
    private final Exchange exchange;
    private final Decision.Granted grant;
    private final long startNanos;
    private @Nullable ProviderConnection connection;
    private @Nullable Relay relay;
    private int status;
    private boolean sent;
    private boolean paused;
    private boolean settled;

    Attempt(ProxyServices services, Exchange exchange, CallPlan plan, Decision.Granted grant, ClientReply reply) {
        this.services = services;
        this.exchange = exchange;
        this.plan = plan;
        this.grant = grant;
        this.reply = reply;
        destination = services.settings().get().destinations().of(grant.channel());
        timeouts = grant.channel().endpoint().timeouts();
        allowance = new ReplyAllowance(services.replyMemory());
        startNanos = reply.trail.elapsedNanos();
    }

    void start() {
        ConnectionPool pool = services.pools().of(reply.connection().channel().eventLoop());
        ProviderConnection idle = pool.takeIdle(destination.origin());
        if (idle != null) {
            send(idle);
            return;
        }
        Future<ProviderConnection> connecting = pool.connect(destination.origin(), timeouts.connect());
        connecting.addListener(done -> exchange.guard(() -> connected(connecting)));
    }

    private void connected(Future<ProviderConnection> result) {
        if (!result.isSuccess()) {
            fail(ProviderError.of(Failure.Kind.UNREACHABLE, ConnectFailures.describe(result.cause()) + "."));
        } else if (settled) {
            result.getNow().release();
        } else {
            services.admission().sent(grant.ticket());
            send(result.getNow());
        }
    }

    private void send(ProviderConnection open) {
        connection = open;
        HttpRequest request = plan.intake().request();
        Route.Provider route = plan.intake().route();
        ChannelConfig channel = grant.channel();
        String target =
                channel.profile().target(channel.endpoint().baseUrl(), route.api(), route.path(), route.query());
        ByteBuf body = plan.bodyFor(grant);
        int length = body.readableBytes();
        HeadWriter head = destination.head(request.method(), target, reply.dialect(), request.headers());
        if (length > 0 || request.method().equals(HttpMethod.POST)) {
            head.header(HttpHeaderNames.CONTENT_LENGTH, length);
        }
        sent = true;
        open.expireIn(timeouts.firstByte());
        open.send(head.finish(body.alloc(), length <= COPIED_BODY_BYTES ? length : 0), body, this);
    }

    @Override
    public void onHead(HttpResponse head) {
        exchange.guard(() -> {
            status = head.status().code();
            ProviderHead read = ProviderHead.of(head, destination);
            reply.trail.rateLimitHeaders = read.rateLimitHeaders();
            services.admission().headers(grant.ticket(), status, read.readings());
            relay = relayFor(read);
        });
    }

    private Relay relayFor(ProviderHead head) {
        if (head.status() >= 300) {
            return new ErrorRelay(this, head);
        }
        StateRecorder state = new StateRecorder(services.owners(), plan, grant.channel());
        return head.isEventStream() ? new StreamRelay(this, head, state) : new BodyRelay(this, head, state);
    }

    @Override
    public void onContent(ByteBuf content) {
        exchange.guard(() -> requireNonNull(relay).content(content));
    }

    @Override
    public void onWindow(int bytes) {
        if (!allowance.holdWindow(bytes)) {
            exchange.guard(
                    () -> interrupt(Refusal.busy("memory_full", "The gateway inflates as many replies as it may.")));
        }
    }

    @Override
    public void onReadComplete() {
        exchange.guard(() -> {
            if (relay != null) {
                relay.readComplete();
                reply.flush();
            }
            if (connection != null && reply.isBackedUp()) {
                paused = true;
                connection.pause();
            }
        });
    }

    void resume() {
        if (paused && connection != null) {
            paused = false;
            connection.expireIn(timeouts.idle());
            connection.resume();
        }
    }

    @Override
    public void onEnd() {
        connection = null;
        exchange.guard(() -> requireNonNull(relay).end());
    }

    @Override
    public void onBroken(Failure.Kind kind, String cause) {
        connection = null;
        exchange.guard(() -> cutOff(ProviderError.of(kind, cause + ".")));
    }

    @Override
    public void onTimeout() {
        exchange.guard(() -> {
            if (relay == null) {
                cutOff(ProviderError.of(Failure.Kind.TIMEOUT, "it did not answer within the first_byte timeout."));
            } else if (!relay.outlastsTimeout()) {
                cutOff(ProviderError.of(Failure.Kind.TIMEOUT, "its reply stalled for longer than the timeout."));
            }
        });
    }

    private void cutOff(ProviderError error) {
        if (relay == null) {
            fail(error);
        } else {
            relay.cutOff(error);
        }
    }

    /** Sets how long the provider has for its next piece of content. */
    void expireIn(Duration timeout) {
        if (connection != null && !paused) {
            connection.expireIn(timeout);
        }
    }

    /** Output is about to reach the client, so there can be no other attempt. */
    void commit() {
        exchange.releaseBody();
    }

    /** Whether the client has the whole answer, although the provider has not closed its response. */
    boolean isAnswered() {
        return relay != null && relay.isAnswered();
    }

    void completeEarly() {
        requireNonNull(relay).end();
    }

    boolean isSettled() {
        return settled;
    }

    void complete(Usage usage) {
        exchange.ended();
        settle(new Outcome.Completed(usage), usage, null);
        reply.end(Ending.SERVED);
    }

    /** Nothing has gone to the client. The scheduler decides what follows, unless the request itself is at fault. */
    void fail(ProviderError error) {
        if (settled) {
            return;
        }
        Failure failure = error.failure();
        if (failure.kind() != Failure.Kind.CALLER_FAULT) {
            failForRetry(error, plan);
        } else if (plan.addsUsageOption(grant.channel().profile()) && error.mentions("stream_options")) {
            // Some of Azure's models and features refuse it. That is not remembered, since a caller could provoke it.
            failForRetry(error.as(Failure.Kind.OPTION_REFUSED), plan.withoutUsageOption());
        } else {
            endInFailure(failure, Usage.NONE);
            Answers.passOn(error, reply);
        }
    }

    private void failForRetry(ProviderError error, CallPlan forRetry) {
        exchange.attemptFailed(error, forRetry);
        settle(new Outcome.Failed(error.failure()), Usage.NONE, error.failure().kind());
    }

    /** Part of the answer has gone to the client, and the rest will not come. */
    void breakOff(ProviderError error, Usage usage) {
        endInFailure(error.failure(), usage);
        String message = "The answer from channel '" + grant.channel().name() + "' broke off: " + error.cause();
        reply.fail(Refusal.permanent(502, "provider_broke_off", message), EmptyHttpHeaders.INSTANCE, Ending.ABORTED);
    }

    /** Ends the call as a failure of the provider's. The caller ends the reply. */
    void endInFailure(Failure failure, Usage usage) {
        exchange.ended();
        settle(new Outcome.Broken(failure, usage), usage, failure.kind());
    }

    /** Ends the call for a reason of the gateway's own, which does not count against the channel. */
    void interrupt(Refusal refusal) {
        exchange.interrupt(refusal);
    }

    void cancel() {
        if (sent) {
            Usage usage = relay == null ? promptOnly() : relay.usageSoFar();
            settle(new Outcome.Cancelled(usage), usage, null);
        } else {
            settle(new Outcome.Unused(), Usage.NONE, null);
        }
    }

    /** Reads an error body, or an error event's data. */
    ProviderError errorIn(ProviderHead head, byte[] body) {
        return head.error(body, plan.spec().size());
    }

    /** What a call has cost when nothing of its reply is known. */
    Usage promptOnly() {
        return new UsageTally(plan.spec().api()).usage(plan.spec().size().promptTokens(), 0, false);
    }

    private void settle(Outcome outcome, Usage usage, Failure.@Nullable Kind failure) {
        if (settled) {
            return;
        }
        settled = true;
        if (connection != null) {
            connection.close();
            connection = null;
        }
        if (relay != null) {
            relay.release();
        }
        allowance.release();
        services.admission().finish(grant.ticket(), outcome);
        ChannelConfig channel = grant.channel();
        AttemptRecord record = new AttemptRecord(
                channel.name(),
                channel.profile().name(),
                grant.providerModel(),
                startNanos,
                reply.trail.elapsedNanos() - startNanos,
                status,
                failure);
        reply.trail.usage = usage;
        reply.trail.attempts.add(record);
        services.observer().attemptEnded(record);
    }
}
