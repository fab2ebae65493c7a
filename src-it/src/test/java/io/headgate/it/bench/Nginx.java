package io.headgate.it.bench;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;

/**
 * nginx as a keep-alive proxy that spreads calls by the providers' limits and fails over on a 429.
 *
 * @param zones directives for the http block
 * @param limits directives for the location
 */
record Nginx(String name, String zones, String limits) implements Contender {
    static final String STATUS_LOG = "status.log";

    static Nginx withFailover() {
        return new Nginx("nginx, failover", "", "");
    }

    /** The best that nginx can do: an operator who knows the limits and the traffic paces the batch key to fit. */
    static Nginx pacingBatch(double callsPerSecond) {
        String zones = """
                map $http_authorization $batch { "Bearer %s" batch; default ""; }
                limit_req_zone $batch zone=batch:1m rate=%sr/m;""".formatted(Flood.keyOf("jobs"), Math.round(callsPerSecond * 60));
        return new Nginx("nginx, batch paced by hand", zones, "limit_req zone=batch burst=1000;");
    }

    /** Stands for a provider, as a limiter that was not written for this project. */
    static Nginx limitReq(int perSecond) {
        return new Nginx(
                "nginx limit_req, " + perSecond + " calls a second",
                "limit_req_zone $server_port zone=all:1m rate=" + perSecond + "r/s;",
                "limit_req zone=all burst=" + perSecond + " nodelay; limit_req_status 429;");
    }

    static Nginx limitConn(int calls) {
        return new Nginx(
                "nginx limit_conn, " + calls + " at a time",
                "limit_conn_zone $server_port zone=all:1m;",
                "limit_conn all " + calls + "; limit_conn_status 429;");
    }

    @Override
    public Server start(List<Upstream> upstreams, Path dir) throws IOException, InterruptedException {
        int port = Server.freePort();
        long smallest = upstreams.stream().mapToLong(Upstream::tpm).min().orElseThrow();
        String servers = upstreams.stream()
                .map(each -> "server " + each.baseUrl().getAuthority() + " max_fails=0 weight=" + each.tpm() / smallest
                        + ";")
                .collect(Collectors.joining(" "));
        Files.writeString(dir.resolve("nginx.conf"), """
                daemon off; master_process off; pid nginx.pid; error_log stderr crit;
                worker_rlimit_nofile 8192;
                events { worker_connections 4096; }
                http {
                  log_format status $status; access_log %s status;
                  client_body_temp_path tmp; proxy_temp_path tmp; fastcgi_temp_path tmp;
                  uwsgi_temp_path tmp; scgi_temp_path tmp;
                  client_body_buffer_size 1m;
                  %s
                  upstream providers { %s keepalive 256; }
                  server {
                    listen 127.0.0.1:%s;
                    location / {
                      %s
                      proxy_pass http://providers; proxy_http_version 1.1; proxy_set_header Connection "";
                      proxy_buffering off;
                      proxy_next_upstream error timeout http_429 non_idempotent;
                    }
                  }
                }
                """.formatted(STATUS_LOG, zones, servers, port, limits));
        String nginx = Server.program("NGINX", "nginx");
        return Server.start(
                new ProcessBuilder(nginx, "-e", "stderr", "-p", dir.toString(), "-c", "nginx.conf"), dir, port);
    }
}
