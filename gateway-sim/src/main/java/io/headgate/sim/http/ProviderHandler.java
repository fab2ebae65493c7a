package io.headgate.sim.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headgate.core.provider.Api;
import io.headgate.core.provider.Dialect;
import io.headgate.sim.provider.Answer;
import io.headgate.sim.traffic.Flow;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufInputStream;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.handler.codec.http.DefaultFullHttpResponse;
import io.netty.handler.codec.http.FullHttpRequest;
import io.netty.handler.codec.http.FullHttpResponse;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaderValues;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.handler.codec.http.QueryStringDecoder;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Serves one connection to a {@link ProviderServer}. */
final class ProviderHandler extends SimpleChannelInboundHandler<FullHttpRequest> {
    static final Map<Api, String> PATHS = Map.of(
            Api.CHAT, "/chat/completions",
            Api.RESPONSES, "/responses",
            Api.COMPLETIONS, "/completions",
            Api.EMBEDDINGS, "/embeddings",
            Api.MESSAGES, "/messages");

    private static final Logger LOG = LoggerFactory.getLogger(ProviderHandler.class);
    private static final JsonMapper JSON = new JsonMapper();

    /** It has the fields of both vendors' lists. */
    private static final String MODELS = """
            {"object":"list","has_more":false,"first_id":"%1$s","last_id":"%1$s","data":[{"id":"%1$s",\
            "object":"model","created":0,"owned_by":"headgate","type":"model","display_name":"%1$s",\
            "created_at":"1970-01-01T00:00:00Z"}]}""".formatted(Flow.MODEL);

    private final Supplier<LiveProvider> providers;
    private @Nullable Generation generation;

    ProviderHandler(Supplier<LiveProvider> providers) {
        this.providers = providers;
    }

    static FullHttpResponse json(int status, Map<String, String> headers, String body) {
        FullHttpResponse response = new DefaultFullHttpResponse(
                HttpVersion.HTTP_1_1, HttpResponseStatus.valueOf(status), Unpooled.copiedBuffer(body, UTF_8));
        headers.forEach(response.headers()::set);
        response.headers().set(HttpHeaderNames.CONTENT_TYPE, HttpHeaderValues.APPLICATION_JSON);
        HttpUtil.setContentLength(response, response.content().readableBytes());
        return response;
    }

    @Override
    protected void channelRead0(ChannelHandlerContext context, FullHttpRequest request) {
        String path = new QueryStringDecoder(request.uri()).rawPath();
        if (path.equals("/v1/models")) {
            context.writeAndFlush(json(200, Map.of(), MODELS));
            return;
        }
        for (Map.Entry<Api, String> served : PATHS.entrySet()) {
            if (path.equals("/v1" + served.getValue())) {
                serve(context, served.getKey(), request.content());
                return;
            }
        }
        reject(context, Dialect.OPENAI, invalid(404, "The simulated provider does not serve " + path));
    }

    @Override
    public void channelInactive(ChannelHandlerContext context) {
        if (generation != null) {
            generation.finish();
        }
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
        LOG.debug("The simulated provider closes a connection", cause);
        context.close();
    }

    private void serve(ChannelHandlerContext context, Api api, ByteBuf content) {
        JsonNode body;
        try {
            body = JSON.readTree(new ByteBufInputStream(content));
        } catch (JacksonException _) {
            reject(context, api.dialect(), invalid(400, "The body is not JSON."));
            return;
        }
        LiveProvider provider = providers.get();
        switch (provider.admit(Prompts.read(api, body))) {
            case Answer.Accepted call -> {
                generation = new Generation(context, provider, call, Wire.of(api, body, call));
                generation.start();
            }
            case Answer.Rejected rejection -> reject(context, api.dialect(), rejection);
            case Answer.Unreachable _ -> context.close();
        }
    }

    private static Answer.Rejected invalid(int status, String message) {
        return new Answer.Rejected(status, Map.of(), "invalid_request_error", "", message);
    }

    private static void reject(ChannelHandlerContext context, Dialect dialect, Answer.Rejected rejection) {
        context.writeAndFlush(json(rejection.status(), rejection.headers(), Wire.error(dialect, rejection)));
    }
}
