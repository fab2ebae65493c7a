package io.headgate.server.reply;

import io.headgate.core.provider.Api;
import io.headgate.server.wire.Json;

/** Audio, image and other streams, whose terminal events differ by provider. The end of the response is their end. */
final class PlainStreamReader extends StreamReader {
    PlainStreamReader(Api api) {
        super(api);
    }

    @Override
    Kind readData(byte[] bytes, int start, int data, int end) {
        if (EventFields.isNamedError(bytes, start, end)
                || (ErrorReports.mayBeIn(bytes, data, end)
                        && ErrorReports.isIn(Json.tree(dataOf(bytes, start, end))))) {
            return Kind.ERROR;
        }
        tally.readLast(bytes, data, end);
        return Kind.CONTENT;
    }

    @Override
    public boolean wholeAtCleanEnd() {
        return true;
    }
}
