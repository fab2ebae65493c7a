package io.headgate.server.upstream;

import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.handler.codec.http.DefaultHttpContent;
import io.netty.handler.codec.http.DefaultLastHttpContent;
import org.jspecify.annotations.Nullable;

/**
 * Joins the small chunks that one read brings, so that a burst of events is handled once and not once for each. Nothing
 * is held past the end of the read.
 */
final class ChunkJoiner extends ChannelInboundHandlerAdapter {
    private static final int LARGEST_JOINED_CHUNK = 4 << 10;
    private static final int BATCH_BYTES = 32 << 10;

    /** The read's only chunk so far, or a batch of its chunks. */
    private @Nullable DefaultHttpContent held;

    private boolean holdsBatch;

    @Override
    public void channelRead(ChannelHandlerContext context, Object message) {
        if (message instanceof DefaultHttpContent chunk
                && !(chunk instanceof DefaultLastHttpContent)
                && chunk.content().readableBytes() <= LARGEST_JOINED_CHUNK) {
            join(context, chunk);
        } else {
            passOn(context);
            context.fireChannelRead(message);
        }
    }

    private void join(ChannelHandlerContext context, DefaultHttpContent chunk) {
        if (held == null) {
            held = chunk;
            return;
        }
        try {
            if (!holdsBatch) {
                ByteBuf batch = context.alloc().ioBuffer(BATCH_BYTES).writeBytes(held.content());
                held.release();
                held = new DefaultHttpContent(batch);
                holdsBatch = true;
            }
            held.content().writeBytes(chunk.content());
        } finally {
            chunk.release();
        }
        if (held.content().writableBytes() < LARGEST_JOINED_CHUNK) {
            passOn(context);
        }
    }

    private void passOn(ChannelHandlerContext context) {
        DefaultHttpContent content = held;
        if (content != null) {
            held = null;
            holdsBatch = false;
            context.fireChannelRead(content);
        }
    }

    @Override
    public void channelReadComplete(ChannelHandlerContext context) {
        passOn(context);
        context.fireChannelReadComplete();
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
        passOn(context);
        context.fireExceptionCaught(cause);
    }

    @Override
    public void channelInactive(ChannelHandlerContext context) {
        passOn(context);
        context.fireChannelInactive();
    }
}
