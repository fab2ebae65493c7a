package io.headgate.server.request;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.CompositeByteBuf;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** Replacements for spans of a body that do not overlap. */
final class Splice {
    private record Edit(Span span, String replacement) {}

    private static final Comparator<Edit> IN_BODY_ORDER = Comparator.<Edit>comparingInt(
                    edit -> edit.span().start())
            .thenComparingInt(edit -> edit.span().end());

    private final List<Edit> edits = new ArrayList<>();

    void replace(Span span, String replacement) {
        edits.add(new Edit(span, replacement));
    }

    /** The edited body, sharing {@code body}'s memory. The caller owns the result and still owns {@code body}. */
    ByteBuf applyTo(ByteBuf body) {
        if (edits.isEmpty()) {
            return body.retainedDuplicate();
        }
        edits.sort(IN_BODY_ORDER);
        CompositeByteBuf edited = body.alloc().compositeDirectBuffer(Integer.MAX_VALUE);
        int position = 0;
        for (Edit edit : edits) {
            edited.addComponent(true, body.retainedSlice(position, edit.span().start() - position));
            edited.addComponent(true, ByteBufUtil.writeUtf8(body.alloc(), edit.replacement()));
            position = edit.span().end();
        }
        return edited.addComponent(true, body.retainedSlice(position, body.writerIndex() - position));
    }
}
