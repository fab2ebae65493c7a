package io.headgate.server.cluster;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.headgate.core.fleet.Entry;
import io.headgate.core.fleet.Membership;
import io.headgate.core.fleet.Report;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.json.JsonMapper;

/** The fleet's reports, as JSON in one Redis hash. The rounds' thread owns it. */
final class ReportStore {
    /** How long drains outlast the last replica. */
    private static final Duration HASH_EXPIRY = Duration.ofHours(1);

    /** A later release may add fields within one format, and must then give them defaults. */
    private final JsonMapper json = JsonMapper.builder()
            .enable(DeserializationFeature.FAIL_ON_MISSING_CREATOR_PROPERTIES)
            .build();

    private final RedisLink link;

    ReportStore(RedisLink link) {
        this.link = link;
    }

    /** Writes {@code report} and reads the others, in one atomic step. */
    List<Entry> exchange(Report report, Duration patience)
            throws ExecutionException, TimeoutException, InterruptedException {
        List<String> arguments = List.of(
                report.id(),
                Long.toString(report.sequence()),
                json.writeValueAsString(report),
                Long.toString(NANOSECONDS.toMillis(Membership.EXPIRY_NANOS)),
                Long.toString(HASH_EXPIRY.toMillis()));
        List<Object> reply =
                link.run(Script.EXCHANGE, List.of("replicas"), arguments).get(patience.toNanos(), NANOSECONDS);
        List<Entry> entries = new ArrayList<>();
        for (int i = 0; i < reply.size(); i += 2) {
            // A report that cannot be read fails the round: its writer holds a share of unknown size.
            Report theirs = json.readValue((String) reply.get(i + 1), Report.class);
            entries.add(new Entry(theirs, MILLISECONDS.toNanos((Long) reply.get(i))));
        }
        return entries;
    }
}
