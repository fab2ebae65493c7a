/** What to do about failures: the shared retry budget, backoff, and each channel's circuit breaker. */
@NullMarked
package io.headgate.core.retry;

import org.jspecify.annotations.NullMarked;
