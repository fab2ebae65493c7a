package io.headgate.server.request;

/** Carries a {@link Refusal} out of nested parsing. It has no stack trace, since it is no fault of the gateway's. */
public final class RefusedException extends Exception {
    private static final long serialVersionUID = 1;

    private final transient Refusal refusal;

    public RefusedException(Refusal refusal) {
        super(refusal.message(), null, false, false);
        this.refusal = refusal;
    }

    public static RefusedException badRequest(String message) {
        return new RefusedException(Refusal.badRequest(message));
    }

    public Refusal refusal() {
        return refusal;
    }
}
