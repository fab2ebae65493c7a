package io.headgate.server.proxy;

import io.headgate.core.call.Usage;
import io.headgate.core.config.ChannelConfig;
import io.headgate.core.provider.Api;
import io.headgate.server.memory.Owner;
import io.headgate.server.memory.StateOwners;
import io.headgate.server.reply.ResponseIds;
import io.headgate.server.request.Routes;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.handler.codec.http.HttpMethod;
import org.jspecify.annotations.Nullable;

/** Remembers which account holds what one reply created, and how many tokens a call that refers to it will cost. */
final class StateRecorder implements ResponseIds.Sink {
    private final StateOwners owners;
    private final CallPlan plan;
    private final String account;
    private final String client;
    private final boolean wanted;
    private @Nullable String responseId;
    private @Nullable String lastItemId;

    /** Then nothing is remembered only to be replaced a moment later. */
    private boolean completionFollows;

    StateRecorder(StateOwners owners, CallPlan plan, ChannelConfig channel) {
        this.owners = owners;
        this.plan = plan;
        account = channel.account();
        client = channel.profile().holdsState() ? plan.spec().client() : Owner.NO_CLIENT;
        wanted = createsState(plan.intake());
    }

    /** Only a call that creates something gives it an owner; reading or changing it must not. */
    private static boolean createsState(Intake call) {
        Api api = call.route().api();
        return api == Api.RESPONSES
                || (api == Api.STORED_RESOURCES
                        && call.request().method().equals(HttpMethod.POST)
                        && Routes.namesCollection(call.route().path()));
    }

    /** Reads a reply that is no stream, or the start of one that is too large to hold. */
    void read(ByteBuf json, boolean whole) {
        if (wanted) {
            completionFollows = whole && plan.spec().api() == Api.RESPONSES;
            ResponseIds.read(ByteBufUtil.getBytes(json), this);
        }
    }

    @Override
    public void responseId(String id) {
        if (wanted && responseId == null) {
            responseId = id;
            if (!completionFollows) {
                remember(id, plan.spec().size().promptTokens());
            }
        }
    }

    @Override
    public void itemId(String id) {
        if (wanted) {
            remember(completionFollows ? lastItemId : id, 0);
            lastItemId = id;
        }
    }

    void completed(Usage usage) {
        if (wanted && plan.spec().api() == Api.RESPONSES) {
            remember(responseId, usage.totalTokens());
            remember(plan.conversation(), usage.totalTokens());
            // Usage is not given by item, and a caller that refers to one item of a turn refers to them all.
            remember(lastItemId, usage.outputTokens());
        }
    }

    private void remember(@Nullable String id, long historyTokens) {
        if (id != null) {
            owners.remember(StateOwners.keyOf(id), new Owner(account, client, historyTokens));
        }
    }
}
