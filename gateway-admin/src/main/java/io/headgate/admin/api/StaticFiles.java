package io.headgate.admin.api;

import static java.util.Objects.requireNonNull;

import io.netty.handler.codec.http.HttpResponseStatus;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;

/** The files that are served from the jar. Only those named here can be asked for. */
final class StaticFiles {
    private static final String OWN = "/io/headgate/admin/";
    private static final String WEBJAR = "/META-INF/resources/webjars/uplot/1.6.30/dist/";
    private static final Map<String, String> CONTENT_TYPES = Map.of(
            "html", "text/html; charset=utf-8",
            "css", "text/css; charset=utf-8",
            "js", "text/javascript; charset=utf-8",
            "svg", "image/svg+xml",
            "json", "application/json");
    private static final List<String> DASHBOARD = List.of(
            "dashboard.css",
            "dashboard.js",
            "api.js",
            "channels.js",
            "charts.js",
            "dom.js",
            "format.js",
            "panels.js",
            "icon.svg");
    private static final List<String> UPLOT = List.of("uPlot.iife.min.js", "uPlot.min.css");

    private StaticFiles() {}

    static Reply dashboard() {
        return read(OWN + "dashboard/index.html");
    }

    static Reply openApi() {
        return read(OWN + "openapi.json");
    }

    static Reply asset(String name) {
        if (DASHBOARD.contains(name)) {
            return read(OWN + "dashboard/" + name);
        }
        if (UPLOT.contains(name)) {
            return read(WEBJAR + name);
        }
        throw new ApiException(HttpResponseStatus.NOT_FOUND, "The dashboard has no such file.");
    }

    private static Reply read(String resource) {
        String contentType = requireNonNull(CONTENT_TYPES.get(resource.substring(resource.lastIndexOf('.') + 1)));
        return new Reply(HttpResponseStatus.OK, contentType, bytes(resource));
    }

    private static byte[] bytes(String resource) {
        try (InputStream in = requireNonNull(StaticFiles.class.getResourceAsStream(resource), resource)) {
            return in.readAllBytes();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
