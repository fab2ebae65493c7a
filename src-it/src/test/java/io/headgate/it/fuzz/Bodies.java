package io.headgate.it.fuzz;

import io.headgate.server.request.Inspection;
import io.headgate.server.request.RefusedException;
import io.headgate.server.request.Rewrite;
import io.headgate.server.request.Route;
import io.headgate.server.request.Routes;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.handler.codec.http.HttpMethod;

/** Inspects and rewrites a body as the gateway does. */
final class Bodies {
    private Bodies() {}

    static Inspection inspect(String path, String contentType, byte[] body) throws RefusedException {
        Route.Provider route = (Route.Provider) Routes.of(HttpMethod.POST, path);
        return Inspection.of(route, contentType, Unpooled.wrappedBuffer(body));
    }

    static byte[] rewrite(Inspection inspection, byte[] body, Rewrite rewrite) {
        ByteBuf rewritten = inspection.rewrite(Unpooled.wrappedBuffer(body), rewrite);
        try {
            return ByteBufUtil.getBytes(rewritten);
        } finally {
            rewritten.release();
        }
    }
}
