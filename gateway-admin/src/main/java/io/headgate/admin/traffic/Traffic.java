package io.headgate.admin.traffic;

import static java.util.Objects.requireNonNullElse;

import io.headgate.core.call.AttemptRecord;
import io.headgate.core.call.CallRecord;
import io.headgate.core.config.GatewayConfig;
import io.headgate.core.status.SchedulerStatus;
import java.util.List;
import java.util.Map;

/** All that is remembered of finished calls. Safe from any thread. */
public final class Traffic {
    /** Enough for every client of a large gateway, at a few megabytes. */
    private static final int CLIENT_ROWS = 20_000;

    /** Each of these is up to eight series in Prometheus. */
    private static final int EXPORTED_ROWS = 500;

    private record ClientRow(Tally usage, OutputCaps caps) {
        ClientRow() {
            this(new Tally(), new OutputCaps());
        }
    }

    private final ModelLabels models = new ModelLabels();
    private final Ledger<ClientRow> byClient = new Ledger<>(CLIENT_ROWS, Traffic::clientOnly, ClientRow::new);
    private final Ledger<Tally> byModelAndChannel = new Ledger<>(EXPORTED_ROWS, Traffic::withoutClient, Tally::new);
    private final RecentCalls recent = new RecentCalls();

    public void add(CallRecord call, byte[] line, GatewayConfig config) {
        boolean served = call.ending() == CallRecord.Ending.SERVED;
        AttemptRecord last = Calls.lastAttempt(call);
        UsageKey key = new UsageKey(
                Labels.orNone(call.client()),
                models.label(requireNonNullElse(call.degradedTo(), call.model()), served, config.policy()),
                last == null ? Labels.NONE : last.channel());
        Double cost = Calls.cost(call, config.prices());
        ClientRow row = byClient.row(key);
        row.usage().add(call, cost);
        if (last != null) {
            byModelAndChannel.row(key).add(call, cost);
        }
        if (served && !call.usage().estimated()) {
            // A call with no cap reserves nothing in vain, but a cap on its client would have to do for it too.
            long output = call.usage().outputTokens();
            row.caps().add(Math.max(call.size().outputCap(), output), output);
        }
        recent.add(call, line);
    }

    /** Every call. The client is always named; past a bound, the model and channel are not. */
    public Map<UsageKey, UsageTotals> usageNamingClients() {
        return byClient.read(row -> row.usage().totals());
    }

    /** The calls that reached a provider. The model and channel are always named; past a bound, the client is not. */
    public Map<UsageKey, UsageTotals> usageNamingModelsAndChannels() {
        return byModelAndChannel.read(Tally::totals);
    }

    public RecentCalls recent() {
        return recent;
    }

    public List<Advice> advice(SchedulerStatus status) {
        return Advisor.advise(status, byClient.read(row -> row.caps().summary()));
    }

    private static UsageKey clientOnly(UsageKey key) {
        return new UsageKey(key.client(), Labels.OTHER, Labels.OTHER);
    }

    private static UsageKey withoutClient(UsageKey key) {
        return new UsageKey(Labels.OTHER, key.model(), key.channel());
    }
}
