package io.headgate.admin;

/**
 * The data path's own resources.
 *
 * @param bufferedBytes request bodies held in memory, against {@code bufferedBytesLimit}
 * @param heldReplyBytes held replies and unfinished events, against {@code heldReplyBytesLimit}
 * @param lockWaitNanos the total time that threads have waited for the scheduler's lock
 * @param usageLogDropped usage records lost because the log could not keep up or could not be written
 * @param logLinesDropped lines of the gateway's own log lost the same way
 * @param usageLogBlockedNanos how long the usage log's current write has taken so far
 * @param logBlockedNanos the same for the gateway's own log
 * @param stateSaveFailures failed writes of the state files
 * @param configCurrent false while the config file on disk has been refused
 */
public record RuntimeStatus(
        int clientConnections,
        int providerConnections,
        long bufferedBytes,
        long bufferedBytesLimit,
        long heldReplyBytes,
        long heldReplyBytesLimit,
        long lockWaitNanos,
        long usageLogDropped,
        long logLinesDropped,
        long usageLogBlockedNanos,
        long logBlockedNanos,
        long stateSaveFailures,
        boolean configCurrent) {}
