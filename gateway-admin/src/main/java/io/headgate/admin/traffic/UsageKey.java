package io.headgate.admin.traffic;

import org.jspecify.annotations.Nullable;

/** Whose usage a row holds. Any part may be {@link Labels#OTHER} or {@link Labels#NONE}. */
public record UsageKey(String client, String model, String channel) {

    /** A record's own hash multiplies by 31 as String's does, so that numbered names collide by the thousand. */
    @Override
    public int hashCode() {
        return (client.hashCode() * 0x9E3779B1 + model.hashCode()) * 0x9E3779B1 + channel.hashCode();
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof UsageKey key
                && client.equals(key.client)
                && model.equals(key.model)
                && channel.equals(key.channel);
    }
}
