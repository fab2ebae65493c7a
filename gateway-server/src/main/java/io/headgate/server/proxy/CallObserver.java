package io.headgate.server.proxy;

import io.headgate.core.call.AttemptRecord;
import io.headgate.core.call.CallRecord;

/** Hears of finished work, on event loops. It must not block. */
public interface CallObserver {
    void attemptEnded(AttemptRecord attempt);

    void callEnded(CallRecord call);
}
