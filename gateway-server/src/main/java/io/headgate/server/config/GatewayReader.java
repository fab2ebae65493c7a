package io.headgate.server.config;

import io.headgate.core.config.AdminConfig;
import io.headgate.core.config.GatewayConfig;
import io.headgate.core.config.ListenerConfig;
import io.headgate.core.config.Policy;
import io.headgate.core.config.ProxyConfig;

/** The top level of the config, and the rules that span its parts. */
final class GatewayReader {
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
                PriceReader.read(root.get("prices")),
                StorageReader.read(root),
                ClusterReader.read(root.get("cluster")),
                Urls.http(root.get("tracing").section().get("otlp_endpoint")));
    }
}
