package io.headgate.admin;

import io.headgate.admin.traffic.Labels;
import io.headgate.core.status.ChannelStatus;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/** Says once when a channel goes out of service by itself, and once when it is back. One thread owns it. */
final class ChannelTroubles {
    private record Trouble(String channel, ChannelStatus.State state) {}

    private final Consumer<String> warn;
    private final Consumer<String> inform;
    private Set<Trouble> known = Set.of();

    ChannelTroubles(Consumer<String> warn, Consumer<String> inform) {
        this.warn = warn;
        this.inform = inform;
    }

    void compare(List<ChannelStatus> channels) {
        Set<String> wereTroubled = known.stream().map(Trouble::channel).collect(Collectors.toSet());
        Set<Trouble> present = new HashSet<>();
        for (ChannelStatus channel : channels) {
            String news = "Channel " + channel.name() + " is " + Labels.of(channel.state());
            if (channel.state() == ChannelStatus.State.DOWN || channel.state() == ChannelStatus.State.PARKED) {
                Trouble trouble = new Trouble(channel.name(), channel.state());
                present.add(trouble);
                if (!known.contains(trouble)) {
                    warn.accept(news + ": " + channel.detail());
                }
            } else if (wereTroubled.contains(channel.name())) {
                inform.accept(news);
            }
        }
        known = present;
    }
}
