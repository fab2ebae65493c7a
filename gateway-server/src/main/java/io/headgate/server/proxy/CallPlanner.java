package io.headgate.server.proxy;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.headgate.core.call.CallSize;
import io.headgate.core.call.CallSpec;
import io.headgate.core.call.Placement;
import io.headgate.core.call.RefusalReason;
import io.headgate.core.config.ChannelConfig;
import io.headgate.core.config.ClientConfig;
import io.headgate.core.config.Policy;
import io.headgate.core.provider.Api;
import io.headgate.server.memory.Owner;
import io.headgate.server.memory.StateOwners;
import io.headgate.server.request.Refusal;
import io.headgate.server.request.RefusedException;
import io.headgate.server.request.Route;
import io.headgate.server.request.StateRef;
import java.util.Collections;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Turns an inspected request into what admission decides on: its model, its whole size and where it may go. */
final class CallPlanner {
    /** The other APIs have a default model at the provider, or need none. */
    private static final Set<Api> NEED_A_MODEL =
            EnumSet.of(Api.CHAT, Api.COMPLETIONS, Api.EMBEDDINGS, Api.RERANK, Api.MESSAGES, Api.COUNT_TOKENS);

    private final Intake intake;
    private final ParsedBody body;
    private final Policy policy;
    private final ClientConfig client;
    private final String model;
    private final List<StateRef> references;
    private final List<Long> referenceKeys;
    private @Nullable String account;
    private @Nullable String statelessAccount;
    private long historyTokens;
    private @Nullable String conversation;

    CallPlanner(Intake intake, ParsedBody body) {
        this.intake = intake;
        this.body = body;
        policy = intake.settings().config().policy();
        client = intake.client();
        model = requireNonNullElse(
                intake.route().deployment(), body.inspection().model());
        String responseId = intake.route().responseId();
        references = responseId == null
                ? body.inspection().references()
                : List.of(new StateRef(StateRef.Kind.RESPONSE, responseId));
        referenceKeys = references.isEmpty()
                ? List.of()
                : references.stream().map(ref -> StateOwners.keyOf(ref.id())).toList();
    }

    String model() {
        return model;
    }

    List<Long> referenceKeys() {
        return referenceKeys;
    }

    CallPlan plan(StateOwners owners) throws RefusedException {
        checkModel();
        for (int i = 0; i < references.size(); i++) {
            Owner owner = owners.find(referenceKeys.get(i));
            if (owner != null && owner.client().equals(Owner.NO_CLIENT)) {
                statelessAccount = owner.account();
                owner = null;
            }
            follow(references.get(i), owner);
        }
        long outputCap = policy.outputCap(client, model);
        CallSize size = body.inspection().size(outputCap);
        if (historyTokens > 0) {
            size = new CallSize(
                    size.promptTokens() + historyTokens, size.toolTokens(), size.outputCap(), size.bodyBytes());
        }
        CallSpec spec = new CallSpec(
                client.name(),
                intake.priorityClass(),
                intake.route().api(),
                model,
                body.inspection().streamed(),
                size,
                placement(),
                intake.maxWaitNanos());
        return new CallPlan(intake, body, spec, outputCap, conversation, true);
    }

    private void checkModel() throws RefusedException {
        if (model.isEmpty() && NEED_A_MODEL.contains(intake.route().api())) {
            throw RefusedException.badRequest("The request body has no 'model'.");
        }
        if (intake.route().body() != Route.Body.OPAQUE && !client.models().contains(model)) {
            String what = model.isEmpty() ? "the provider's default model; name one" : Refusal.quote(model);
            throw new RefusedException(Refusal.permanent(
                    403,
                    RefusalReason.NOT_ALLOWED.label(),
                    "Client '" + client.name() + "' may not use " + what + "."));
        }
    }

    private void follow(StateRef reference, @Nullable Owner owner) throws RefusedException {
        if (reference.kind() == StateRef.Kind.CONVERSATION) {
            conversation = reference.id();
        }
        // Reading an id that was made elsewhere is the same as browsing the account's stored resources.
        boolean browsing = intake.route().responseId() != null
                && client.resourcesChannel() == null
                && !intake.settings().acceptsAnyKey();
        if (owner == null ? browsing : !owner.client().equals(client.name())) {
            throw new RefusedException(Refusal.permanent(
                    404, "state_not_found", Refusal.quote(reference.id()) + " was not found for this client."));
        }
        if (owner == null) {
            return;
        }
        if (account != null && !account.equals(owner.account())) {
            throw new RefusedException(Refusal.permanent(
                    400, "state_conflict", "The request refers to items that two different provider accounts hold."));
        }
        account = owner.account();
        historyTokens += owner.historyTokens();
    }

    private Placement placement() {
        if (intake.route().api() == Api.STORED_RESOURCES) {
            return new Placement.OnChannel(requireNonNull(client.resourcesChannel()));
        }
        String holder = account == null && !references.isEmpty() ? likeliestAccount() : account;
        if (holder != null) {
            return new Placement.OnAccount(holder);
        }
        if (policy.channels().size() == 1) {
            return Placement.ANYWHERE;
        }
        String session = CallerHeaders.session(intake.request().headers());
        long key = session != null
                ? session.hashCode()
                : body.inspection().conversationKey(body.buffer().bytes());
        return key == 0
                ? Placement.ANYWHERE
                : new Placement.Near(31 * key + client.name().hashCode());
    }

    /** Null when no channel would mind where the ids came from. */
    private @Nullable String likeliestAccount() {
        List<ChannelConfig> able = policy.channels().stream()
                .filter(channel ->
                        channel.profile().apis().contains(intake.route().api())
                                && (model.isEmpty() || channel.models().contains(model)))
                .toList();
        if (able.stream().noneMatch(channel -> channel.profile().holdsState())) {
            return null;
        }
        // State that the gateway has not seen was made outside it: on the client's own channel, or else the main one.
        return Collections.min(
                        able,
                        Comparator.comparing((ChannelConfig channel) ->
                                        !channel.account().equals(statelessAccount))
                                .thenComparing(channel -> !channel.name().equals(client.resourcesChannel()))
                                .thenComparingInt(ChannelConfig::priority))
                .account();
    }
}
