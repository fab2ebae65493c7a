package io.headgate.server.observe;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.LoggerContext;
import ch.qos.logback.classic.spi.Configurator;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.filter.Filter;
import ch.qos.logback.core.spi.ContextAwareBase;
import ch.qos.logback.core.spi.FilterReply;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import org.slf4j.Logger;

/**
 * Sets up the gateway's own log, on stderr. Logback finds this class as a service, which is far quicker than reading
 * an XML file. HEADGATE_LOG_LEVEL sets the level.
 */
public final class Logging extends ContextAwareBase implements Configurator {
    private static final NonBlockingAppender STDERR = new NonBlockingAppender(new FileOutputStream(FileDescriptor.err));

    /** Lines lost because stderr was blocked or could not be written. */
    public static long dropped() {
        return STDERR.dropped();
    }

    public static long blockedNanos() {
        return STDERR.blockedNanos();
    }

    /** Shutdown hooks run side by side, so one that logs must end with this. */
    public static void flush() {
        STDERR.flush();
    }

    @Override
    public ExecutionStatus configure(LoggerContext context) {
        STDERR.setContext(context);
        STDERR.addFilter(new RingOverflows());
        STDERR.start();
        ch.qos.logback.classic.Logger root = context.getLogger(Logger.ROOT_LOGGER_NAME);
        // Libraries stay at WARN whatever is asked for: their debug output holds headers, and so keys.
        root.setLevel(Level.WARN);
        root.addAppender(STDERR);
        // Lettuce warns of every failed attempt; the cluster logs the cause once.
        context.getLogger("io.lettuce").setLevel(Level.OFF);
        context.getLogger("io.headgate").setLevel(Level.toLevel(System.getenv("HEADGATE_LOG_LEVEL"), Level.INFO));
        Runtime.getRuntime().addShutdownHook(new Thread(Logging::flush, "headgate-log-flush"));
        return ExecutionStatus.DO_NOT_INVOKE_NEXT_IF_ANY;
    }

    /** Netty warns whenever thousands of sockets are ready at once, although the kernel keeps what overflows. */
    private static final class RingOverflows extends Filter<ILoggingEvent> {
        @Override
        public FilterReply decide(ILoggingEvent event) {
            boolean isOverflow = String.valueOf(event.getMessage()).startsWith("CompletionQueue overflow");
            return isOverflow ? FilterReply.DENY : FilterReply.NEUTRAL;
        }
    }
}
