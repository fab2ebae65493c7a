package io.headgate.core.config;

import org.jspecify.annotations.Nullable;

/**
 * How replicas find each other.
 *
 * @param redis a redis://, rediss:// or redis-sentinel:// URL; secret because it may hold a password
 * @param namespace keeps apart fleets that use one Redis
 * @param caFile a PEM file of certificates to trust for Redis in place of the JDK's
 * @param replicas the fleet size to assume when Redis has never answered, or {@link Limits#UNSET}
 */
public record ClusterConfig(
        Secret redis, String namespace, @Nullable String caFile, int replicas) {}
