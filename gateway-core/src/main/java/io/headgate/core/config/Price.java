package io.headgate.core.config;

/** What a model costs for a million tokens, in the operator's currency. */
public record Price(double input, double cachedInput, double cacheWrite, double output) {}
