package io.headgate.server.observe;

import static java.nio.charset.StandardCharsets.UTF_8;

import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.classic.spi.ThrowableProxyUtil;
import ch.qos.logback.core.UnsynchronizedAppenderBase;
import io.headgate.admin.traffic.Timestamps;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Writes log events from a background thread. Logback's own AsyncAppender can also drop in place of blocking, but it
 * does not count what it drops.
 */
final class NonBlockingAppender extends UnsynchronizedAppenderBase<ILoggingEvent> {
    static final int CAPACITY = 4096;

    private final OutputStream out;
    private final Batcher<ILoggingEvent> events =
            new Batcher<>("headgate-log", CAPACITY, Duration.ofMillis(5), this::write);
    private final AtomicLong dropped = new AtomicLong();

    // The background thread owns these.
    private final Timestamps timestamps = new Timestamps();
    private long droppedAndNoted;

    NonBlockingAppender(OutputStream out) {
        this.out = out;
    }

    @Override
    public void start() {
        events.start();
        super.start();
    }

    @Override
    protected void append(ILoggingEvent event) {
        // The event keeps the text, so its arguments are free to change once this returns.
        event.getFormattedMessage();
        if (!events.offer(event, 1)) {
            dropped.incrementAndGet();
        }
    }

    long dropped() {
        return dropped.get();
    }

    long blockedNanos() {
        return events.blockedNanos();
    }

    void flush() {
        events.flush();
    }

    private void write(List<ILoggingEvent> batch) {
        StringBuilder text = new StringBuilder();
        for (ILoggingEvent event : batch) {
            String message = event.getFormattedMessage();
            if (event.getThrowableProxy() != null) {
                message += "\n"
                        + ThrowableProxyUtil.asString(event.getThrowableProxy()).stripTrailing();
            }
            line(text, event.getTimeStamp(), event.getLevel().toString(), String.valueOf(message));
        }
        long droppedSoFar = dropped.get();
        if (droppedSoFar > droppedAndNoted) {
            line(
                    text,
                    System.currentTimeMillis(),
                    "WARN",
                    (droppedSoFar - droppedAndNoted) + " lines of this log were lost");
        }
        try {
            out.write(text.toString().getBytes(UTF_8));
            droppedAndNoted = droppedSoFar;
        } catch (IOException e) {
            dropped.addAndGet(batch.size());
        }
    }

    /** Only an entry's own timestamp ever starts a line, so text from a caller cannot pass for an entry. */
    private void line(StringBuilder text, long epochMillis, String level, String message) {
        text.append(timestamps.format(epochMillis)).append(' ').append(level).append(level.length() < 5 ? "  " : " ");
        message.lines()
                .map(PlainText::of)
                .reduce((above, below) -> above + "\n    | " + below)
                .ifPresent(text::append);
        text.append('\n');
    }
}
