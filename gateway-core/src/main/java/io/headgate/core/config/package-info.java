/** What channels.yaml says, as validated, immutable values. A reload replaces the whole {@link GatewayConfig}. */
@NullMarked
package io.headgate.core.config;

import org.jspecify.annotations.NullMarked;
