/**
 * A provider's rate limiter, with time passed in. It shares only vocabulary with the gateway's budget tracker, so that
 * a simulation does not merely agree with itself.
 */
@NullMarked
package io.headgate.sim.provider;

import org.jspecify.annotations.NullMarked;
