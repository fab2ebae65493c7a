package io.headgate.sim.engine;

import io.headgate.core.admission.Call;
import io.headgate.core.admission.Decision;
import io.headgate.core.call.CallSize;
import io.headgate.core.call.CallSpec;
import io.headgate.core.call.Outcome;
import io.headgate.core.call.Placement;
import io.headgate.core.call.Usage;
import io.headgate.core.provider.ErrorBody;
import io.headgate.core.provider.Failure;
import io.headgate.core.provider.ProviderErrors;
import io.headgate.core.provider.ProviderProfile;
import io.headgate.core.provider.RateLimitHeaders;
import io.headgate.core.provider.Reading;
import io.headgate.sim.provider.Answer;
import io.headgate.sim.provider.Work;
import io.headgate.sim.traffic.Reply;
import io.headgate.sim.traffic.SimCall;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One client request inside a {@link GatewayNode}, from its submission to its one ending. */
final class GatewayCall {
    private static final int BYTES_PER_TOKEN = 4;

    private final GatewayNode node;
    private final SimCall request;
    private final Consumer<Reply> reply;
    private final Call call;

    private @Nullable Attempt attempt;
    private boolean ended;

    GatewayCall(GatewayNode node, SimCall request, Consumer<Reply> reply) {
        this.node = node;
        this.request = request;
        this.reply = reply;
        Work work = request.work();
        CallSpec spec = new CallSpec(
                request.client(),
                request.priorityClass(),
                request.api(),
                request.model(),
                work.streamed(),
                new CallSize(work.promptTokens(), 0, work.maxTokens(), work.promptTokens() * BYTES_PER_TOKEN),
                Placement.ANYWHERE,
                Long.MAX_VALUE);
        call = new Call(spec, this::decided);
    }

    void submit() {
        node.enter((scheduler, now, out) -> scheduler.submit(call, now, out));
    }

    void hangUp() {
        ended = true;
        if (attempt != null) {
            attempt.finish(new Outcome.Cancelled(attempt.exchange.abandon()));
            return;
        }
        node.enter((scheduler, now, out) -> {
            if (!scheduler.cancel(call, now, out)) {
                throw new IllegalStateException("the scheduler did not know a waiting call: " + request);
            }
        });
    }

    private void decided(Decision decision) {
        if (ended || attempt != null) {
            throw new IllegalStateException("a decision for a call that is not waiting: " + decision);
        }
        switch (decision) {
            case Decision.Granted granted -> attempt = new Attempt(granted);
            case Decision.Refused refused -> end(failed(refused));
        }
    }

    private static Reply failed(Decision.Refused refused) {
        boolean retryable = !refused.reason().endsRetries() && refused.retryAfterNanos() >= 0;
        return new Reply.Failed(refused.reason().label(), retryable, refused.retryAfterNanos());
    }

    private void end(Reply answer) {
        ended = true;
        reply.accept(answer);
    }

    private final class Attempt implements Exchange.Listener {
        private final Decision.Granted grant;
        private final ProviderProfile profile;
        private final Exchange exchange;

        Attempt(Decision.Granted grant) {
            this.grant = grant;
            profile = grant.channel().profile();
            exchange = node.world.send(node.providers.apply(grant), request, this);
        }

        @Override
        public void headers(Map<String, String> headers) {
            headers(200, headers);
        }

        private void headers(int status, Map<String, String> headers) {
            List<Reading> readings = RateLimitHeaders.read(profile, headers, node.world.epochMillis());
            node.enter((scheduler, now, out) -> scheduler.headers(grant.ticket(), status, readings, now, out));
        }

        @Override
        public void completed(Usage usage, long serviceNanos) {
            finish(new Outcome.Completed(usage));
            end(new Reply.Served(serviceNanos, grant.degradedTo() != null));
        }

        @Override
        public void rejected(Answer.Rejected rejection) {
            headers(rejection.status(), rejection.headers());
            ErrorBody body = new ErrorBody(rejection.type(), rejection.code(), rejection.message(), Map.of());
            finish(new Outcome.Failed(ProviderErrors.classify(
                    profile,
                    rejection.status(),
                    rejection.headers(),
                    body,
                    call.spec().size().promptTokens(),
                    node.world.epochMillis())));
        }

        @Override
        public void unreachable() {
            finish(new Outcome.Failed(Failure.of(Failure.Kind.UNREACHABLE)));
        }

        void finish(Outcome outcome) {
            attempt = null;
            node.enter((scheduler, now, out) -> scheduler.finish(grant.ticket(), outcome, now, out));
        }
    }
}
