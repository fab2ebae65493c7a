package io.headgate.server.request;

/**
 * What one attempt changes in a body.
 *
 * @param model the name that the provider must see; empty for none
 * @param outputCap the most output that the call may ask for, or {@link Limits#UNSET}
 * @param capField the field that sets the cap, should the body have none
 * @param askForUsage whether to turn on {@code stream_options.include_usage}
 */
public record Rewrite(String model, long outputCap, String capField, boolean askForUsage) {}
