package io.headgate.core.config;

/** Limits that an operator typed in, for a channel or a client, over all models. {@link #UNSET} is "not given". */
public record Limits(long rpm, long tpm, int concurrency) {
    public static final int UNSET = 0;
    public static final Limits NONE = new Limits(UNSET, UNSET, UNSET);
}
