package io.headgate.server.config;

import io.headgate.core.config.ClusterConfig;
import io.headgate.core.config.Limits;
import io.headgate.core.config.Secret;
import io.lettuce.core.RedisURI;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The {@code cluster} section. */
final class ClusterReader {
    private static final Pattern REDIS_URL = Pattern.compile("rediss?(-sentinel)?://[^\\s/]\\S*");

    private ClusterReader() {}

    static @Nullable ClusterConfig read(Setting setting) {
        Section cluster = setting.section();
        Secret redis = Secrets.inlineOrFile(cluster, "redis");
        if (setting.isGiven() && !Secrets.isGiven(cluster, "redis")) {
            cluster.get("redis").problem("is missing; give a URL such as redis://127.0.0.1:6379, or remove `cluster`");
        } else if (redis != null && !isRedisUrl(redis.value())) {
            cluster.get("redis")
                    .problem(
                            "expected a redis://, rediss:// or redis-sentinel:// URL with a host, and any @ / # ? or % in its password written as %XX");
        }
        String namespace = Names.name(cluster.get("namespace"), "headgate");
        String caFile = Secrets.pemFile(cluster.get("ca_file"), "CERTIFICATE");
        int replicas = Quantities.integer(cluster.get("replicas"), Limits.UNSET, 1, 10_000);
        return redis == null ? null : new ClusterConfig(redis, namespace, caFile, replicas);
    }

    /** Checked here because Lettuce's own message would quote the password. */
    private static boolean isRedisUrl(String text) {
        try {
            RedisURI.create(text);
            return REDIS_URL.matcher(text).matches();
        } catch (IllegalArgumentException | IllegalStateException malformed) {
            return false;
        }
    }
}
