package io.headgate.server.simulate;

import static io.headgate.sim.text.Figures.count;
import static io.headgate.sim.text.Figures.percent;
import static io.headgate.sim.text.Figures.seconds;

import io.headgate.core.call.WaitCause;
import io.headgate.core.config.ClassConfig;
import io.headgate.core.config.Policy;
import io.headgate.core.provider.Meter;
import io.headgate.sim.engine.Report;
import io.headgate.sim.provider.Consumption;
import io.headgate.sim.provider.ProviderStats;
import io.headgate.sim.provider.Quota;
import io.headgate.sim.text.TextTable;
import io.headgate.sim.traffic.CallResult;
import io.headgate.sim.traffic.Reply;
import io.headgate.sim.traffic.Results;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;

/** A replay's report: its classes, its limits, the limit that binds, and a chart over time. */
final class ReplayText {
    private static final int BAR_WIDTH = 36;

    private final Report report;
    private final Policy policy;
    private final Providers providers;
    private final Map<WaitCause, Long> waitedNanos;

    ReplayText(Report report, Policy policy, Providers providers, Map<WaitCause, Long> waitedNanos) {
        this.report = report;
        this.policy = policy;
        this.providers = providers;
        this.waitedNanos = waitedNanos;
    }

    String write(List<String> inputNotes) {
        String heading = "Replayed " + count(report.calls().count()) + " calls over "
                + clock(report.samples().lastKey()) + ".\n";
        List<String> findings = new ArrayList<>(List.of(binding()));
        report.calls()
                .failures()
                .forEach((reason, calls) -> findings.add("Not served, " + reason + ": " + count(calls)));
        for (Providers.Assumption assumption : providers.assumptions()) {
            if (assumption.quotas().isEmpty()) {
                findings.add("No rate limits are known for " + assumption.provider()
                        + ", so it has none here. Give them with --tpm and --rpm.");
            }
        }
        findings.addAll(inputNotes);
        return String.join("\n", heading, classes(), limits(), String.join("\n", findings) + "\n", chart());
    }

    private String classes() {
        TextTable table = new TextTable(1)
                .row("Class", "Calls", "Served", "On time", "Degraded", "Shed", "Wait p50", "p99", "Max");
        for (ClassConfig priorityClass : policy.classes()) {
            Results calls = report.calls().ofClass(priorityClass.name());
            Results degraded =
                    calls.where(call -> call.lastReply() instanceof Reply.Served served && served.degraded());
            table.row(
                    priorityClass.name(),
                    count(calls.count()),
                    percent(calls.servedShare()),
                    percent(calls.onTimeShare()),
                    count(degraded.count()),
                    count(calls.count() - calls.served().count()),
                    seconds(calls.addedSeconds(0.5)),
                    seconds(calls.addedSeconds(0.99)),
                    seconds(calls.addedSeconds(1)));
        }
        return table.toString();
    }

    private String limits() {
        TextTable table = new TextTable(3).row("Provider", "Limit", "From", "Used", "Calls", "429s");
        for (Providers.Assumption assumption : providers.assumptions()) {
            ProviderStats stats = providers.totals(assumption);
            String calls = count(stats.calls());
            if (assumption.quotas().isEmpty()) {
                table.row(assumption.provider(), "none known", "-", "-", calls, count(stats.throttled()));
            }
            for (Quota quota : assumption.quotas()) {
                String limit = count(quota.limit()) + " " + quota.label();
                String used = percent(used(assumption, quota));
                table.row(assumption.provider(), limit, assumption.source(), used, calls, count(stats.throttled()));
            }
        }
        return table.toString();
    }

    /** What calls waited for longest and, where that is a provider's budget, the one of its kind that was used most. */
    private String binding() {
        Map.Entry<WaitCause, Long> longest = waitedNanos.entrySet().stream()
                .filter(waited -> waited.getKey() != WaitCause.NONE && waited.getKey() != WaitCause.COLD_START)
                .max(Map.Entry.comparingByValue())
                .orElse(null);
        if (longest == null) {
            boolean noneRefused = report.calls().all().stream().allMatch(call -> call.served() && call.tries() == 1);
            return noneRefused
                    ? "No limit binds: no call waited for one."
                    : "No call waited for a limit, but some were refused at once.";
        }
        WaitCause cause = longest.getKey();
        String limit = cause.label().replace('_', ' ');
        double mostUsed = 0;
        for (Providers.Assumption assumption : providers.assumptions()) {
            for (Quota quota : assumption.quotas()) {
                WaitCause kind = quota.meter() == Meter.REQUESTS ? WaitCause.REQUEST_BUDGET : WaitCause.TOKEN_BUDGET;
                if (kind == cause && used(assumption, quota) > mostUsed) {
                    mostUsed = used(assumption, quota);
                    limit = quota.label() + ", most of all at " + assumption.provider();
                }
            }
        }
        return "The limit that binds: " + limit + ".";
    }

    private double used(Providers.Assumption assumption, Quota quota) {
        return report.provider(assumption.provider())
                .consumption()
                .getOrDefault(quota.label(), Consumption.NONE)
                .share();
    }

    private String chart() {
        List<Long> times = List.copyOf(report.samples().keySet());
        List<Report> steps = IntStream.range(1, times.size())
                .mapToObj(end -> report.between(Duration.ofNanos(times.get(end - 1)), Duration.ofNanos(times.get(end))))
                .toList();
        double callsPerMark = Math.max(
                1, steps.stream().mapToInt(step -> step.calls().count()).max().orElse(0) / (double) BAR_WIDTH);
        TextTable table = new TextTable(2).row("From", "# on time   + late   x shed", "Calls", "Quota", "Wait p99");
        for (Report step : steps) {
            Results calls = step.calls();
            int onTime = (int) Math.round(calls.where(CallResult::onTime).count() / callsPerMark);
            int served = (int) Math.round(calls.served().count() / callsPerMark);
            int all = (int) Math.round(calls.count() / callsPerMark);
            ProviderStats stats = step.allProviders();
            table.row(
                    clock(step.samples().firstKey()),
                    "#".repeat(onTime) + "+".repeat(served - onTime) + "x".repeat(all - served),
                    count(calls.count()),
                    percent(stats.consumption().isEmpty() ? Double.NaN : stats.quotaUsed()),
                    seconds(calls.addedSeconds(0.99)));
        }
        return table.toString();
    }

    private static String clock(long nanos) {
        Duration time = Duration.ofNanos(nanos);
        return String.format(Locale.ROOT, "%d:%02d:%02d", time.toHours(), time.toMinutesPart(), time.toSecondsPart());
    }
}
