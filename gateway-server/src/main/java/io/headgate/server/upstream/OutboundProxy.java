package io.headgate.server.upstream;

import static java.util.Objects.requireNonNullElse;

import io.headgate.core.config.Secret;
import io.netty.handler.ipfilter.IpFilterRuleType;
import io.netty.handler.ipfilter.IpSubnetFilterRule;
import io.netty.handler.proxy.HttpProxyHandler;
import io.netty.util.NetUtil;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.Arrays;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The HTTP proxy that HTTPS_PROXY names. TLS to the provider runs through a CONNECT tunnel. */
record OutboundProxy(String host, int port, @Nullable String user, Secret password) {

    /** The proxy to use for an HTTPS host, or null when none is set or NO_PROXY exempts the host. */
    static @Nullable OutboundProxy forHost(String host, int port, Map<String, String> env) {
        String setting = variable(env, "HTTPS_PROXY");
        if (setting.isEmpty() || isExempt(host.toLowerCase(Locale.ROOT), port, variable(env, "NO_PROXY"))) {
            return null;
        }
        URI url = parse(setting.contains("://") ? setting : "http://" + setting);
        String userInfo = url.getUserInfo();
        String[] login = requireNonNullElse(userInfo, "").split(":", 2);
        return new OutboundProxy(
                url.getHost(),
                url.getPort() < 0 ? 80 : url.getPort(),
                userInfo == null ? null : login[0],
                new Secret(login.length > 1 ? login[1] : ""));
    }

    private static URI parse(String setting) {
        try {
            URI url = new URI(setting);
            if ("http".equalsIgnoreCase(url.getScheme()) && url.getHost() != null) {
                return url;
            }
        } catch (URISyntaxException e) {
            // Its message would repeat the setting, password included.
        }
        throw new IllegalArgumentException("HTTPS_PROXY must look like http://[user:password@]host:port");
    }

    private static String variable(Map<String, String> env, String name) {
        return env.getOrDefault(name.toLowerCase(Locale.ROOT), env.getOrDefault(name, ""))
                .strip();
    }

    /** As curl reads the list: a name covers its subdomains, and an address may be a CIDR block. */
    private static boolean isExempt(String host, int port, String noProxy) {
        return Arrays.stream(noProxy.toLowerCase(Locale.ROOT).split("[,\\s]+", -1))
                .map(entry -> entry.replaceFirst("^\\*?\\.", "").replaceFirst(":" + port + "$", ""))
                .anyMatch(entry ->
                        entry.equals("*") || host.equals(entry) || host.endsWith("." + entry) || inBlock(host, entry));
    }

    private static boolean inBlock(String host, String entry) {
        InetAddress address = NetUtil.createInetAddressFromIpAddressString(host);
        if (address == null || !entry.matches("[0-9a-f.:]+/\\d{1,3}")) {
            return false;
        }
        return new IpSubnetFilterRule(entry, IpFilterRuleType.ACCEPT).matches(new InetSocketAddress(address, 0));
    }

    HttpProxyHandler handler(InetSocketAddress resolved) {
        return user == null ? new HttpProxyHandler(resolved) : new HttpProxyHandler(resolved, user, password.value());
    }
}
