package io.headgate.admin.traffic;

/** Whose usage a row holds. Any part may be {@link Labels#OTHER} or {@link Labels#NONE}. */
public record UsageKey(String client, String model, String channel) {}
