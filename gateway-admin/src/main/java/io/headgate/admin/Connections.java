package io.headgate.admin;

import io.netty.channel.Channel;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.Set;

/**
 * Bounds the admin port's connections. At the bound, the one that has been left alone longest makes way, so that idle
 * sockets cannot lock out a health check. The admin thread owns it.
 */
final class Connections {
    static final int MAX = 128;

    private final Set<Channel> leastRecentFirst = new LinkedHashSet<>();
    private final Set<Channel> busy = new HashSet<>();

    void opened(Channel channel) {
        leastRecentFirst.add(channel);
        if (leastRecentFirst.size() + busy.size() > MAX) {
            Channel oldest = leastRecentFirst.iterator().next();
            closed(oldest);
            oldest.close();
        }
    }

    void working(Channel channel) {
        if (leastRecentFirst.remove(channel)) {
            busy.add(channel);
        }
    }

    void answered(Channel channel) {
        if (busy.remove(channel)) {
            leastRecentFirst.add(channel);
        }
    }

    void closed(Channel channel) {
        leastRecentFirst.remove(channel);
        busy.remove(channel);
    }
}
