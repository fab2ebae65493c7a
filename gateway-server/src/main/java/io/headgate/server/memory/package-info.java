/** What the gateway remembers between calls: who holds provider-side state, and answers to idempotent calls. */
@NullMarked
package io.headgate.server.memory;

import org.jspecify.annotations.NullMarked;
