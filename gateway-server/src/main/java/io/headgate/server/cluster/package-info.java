/**
 * Carries a fleet's reports and the owners of provider-held state through Redis or Valkey. What the reports mean is in
 * {@link io.headgate.core.fleet}. Nothing here is loaded unless {@code cluster.redis} is set.
 */
@NullMarked
package io.headgate.server.cluster;

import org.jspecify.annotations.NullMarked;
