package io.headgate.server.config;

import io.headgate.core.config.AdminConfig;
import io.headgate.core.config.ClusterConfig;
import io.headgate.core.config.GatewayConfig;
import io.headgate.core.config.Limits;
import io.headgate.core.config.ListenerConfig;
import io.headgate.core.config.Policy;
import io.headgate.core.config.Price;
import io.headgate.core.config.ProxyConfig;
import io.headgate.core.config.Secret;
import io.headgate.core.config.StorageConfig;
import io.lettuce.core.RedisURI;
import java.nio.file.Path;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The top level of the config, and the rules that span its parts. */
final class GatewayReader {
    private static final Pattern REDIS_URL = Pattern.compile("rediss?(-sentinel)?://[^\\s/]\\S*");
    private static final double HIGHEST_PRICE = 1e9;

    private GatewayReader() {}

    static GatewayConfig read(Section root) {
        root.allowAnchors();
        ProxyConfig proxy = ListenerReader.proxy(root);
        Section adminSection = root.get("admin").section();
        AdminConfig admin = ListenerReader.admin(adminSection);
        Policy policy = PolicyReader.read(root, proxy.listener());
        if (policy.clients().isEmpty()
                && root.loading().needsSecrets()
                && !ListenerConfig.isLoopback(proxy.listener().host())) {
            root.get("listen")
                    .problem("is not on loopback and there are no `clients`, so anyone who can reach it could spend"
                            + " your provider keys; add a client (`headgate key` makes one), or listen on 127.0.0.1");
        }
        if (policy.clients().isEmpty() && proxy.corsOrigins().contains("*")) {
            root.get("cors_origins")
                    .problem(
                            "\"*\" with no `clients` would let any web page spend your provider keys; list the origins,"
                                    + " or add a client");
        }
        if (ListenerReader.overlap(proxy.listener(), admin.listener())) {
            Setting adminListen = adminSection.get("listen");
            (adminListen.isGiven() ? adminListen : root.get("listen"))
                    .problem("the proxy and the admin API would both use port "
                            + admin.listener().port() + "; give `listen` and `admin.listen` different ports");
        }
        return new GatewayConfig(
                proxy,
                admin,
                policy,
                prices(root.get("prices")),
                storage(root),
                cluster(root.get("cluster")),
                Urls.http(root.get("tracing").section().get("otlp_endpoint")));
    }

    private static Map<String, Price> prices(Setting setting) {
        Map<String, Price> prices = new LinkedHashMap<>();
        setting.entries().forEach((model, entry) -> {
            Section price = entry.section();
            double input = requiredPrice(price.get("input"));
            prices.put(
                    Names.checkModel(model, entry),
                    new Price(
                            input,
                            Quantities.decimal(price.get("cached_input"), input, 0, HIGHEST_PRICE),
                            Quantities.decimal(price.get("cache_write"), input, 0, HIGHEST_PRICE),
                            requiredPrice(price.get("output"))));
        });
        return Collections.unmodifiableMap(prices);
    }

    private static double requiredPrice(Setting setting) {
        if (setting.text() == null) {
            setting.problem("is missing; give the price of a million tokens, or 0 if they are free");
        }
        return Quantities.decimal(setting, 0, 0, HIGHEST_PRICE);
    }

    private static StorageConfig storage(Section root) {
        StorageConfig defaults = StorageConfig.in(dataDir(root.get("data_dir")).toString());
        Section log = root.get("usage_log").section();
        String where = log.get("path").text();
        if (where != null) {
            where = where.equalsIgnoreCase(StorageConfig.STDOUT)
                    ? StorageConfig.STDOUT
                    : String.valueOf(Secrets.path(log.get("path"), where));
        }
        long maxFileBytes = Quantities.bytes(log.get("max_file_size"), defaults.usageLogMaxFileBytes(), 1024);
        long maxTotalBytes = Quantities.bytes(log.get("max_total_size"), defaults.usageLogMaxTotalBytes(), 1024);
        if (maxTotalBytes < maxFileBytes) {
            log.get("max_total_size").problem("is smaller than max_file_size; raise it, or lower that");
        }
        return new StorageConfig(defaults.dataDir(), where, maxFileBytes, maxTotalBytes);
    }

    private static Path dataDir(Setting setting) {
        Path given = Secrets.path(setting, setting.text());
        if (given != null) {
            return given;
        }
        String variable = setting.loading().variable("HEADGATE_DATA_DIR");
        return variable == null
                ? setting.loading().directory().resolve("headgate-data")
                : Path.of(variable).toAbsolutePath().normalize();
    }

    private static @Nullable ClusterConfig cluster(Setting setting) {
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
