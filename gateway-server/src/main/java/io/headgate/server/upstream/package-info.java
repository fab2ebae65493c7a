/**
 * Connections to providers. Each event loop has its own pool, so a call and its provider connection share a thread and
 * nothing here takes a lock.
 */
@NullMarked
package io.headgate.server.upstream;

import org.jspecify.annotations.NullMarked;
