package io.headgate.core.config;

import org.jspecify.annotations.Nullable;

/**
 * Policy for one model name.
 *
 * @param degradeTo the model that takes this one's overflow
 * @param maxTokens a cap on the output that a call may ask for, or {@link Limits#UNSET}
 */
public record RouteConfig(@Nullable String degradeTo, long maxTokens) {}
