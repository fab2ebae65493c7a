package io.headgate.server.request;

import io.headgate.core.call.CallSize;
import io.netty.buffer.ByteBuf;

/** A body that passes through unread. */
record OpaqueInspection(int bodyBytes) implements Inspection {
    @Override
    public String model() {
        return "";
    }

    @Override
    public boolean streamed() {
        return false;
    }

    @Override
    public CallSize size(long outputCap) {
        return new CallSize(0, 0, CallSize.NO_CAP, bodyBytes);
    }

    @Override
    public ByteBuf rewrite(ByteBuf body, Rewrite rewrite) {
        return body.retainedDuplicate();
    }
}
