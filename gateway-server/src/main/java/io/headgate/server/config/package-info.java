/**
 * Reads channels.yaml, and reads it again when it changes.
 *
 * <p>The readers walk SnakeYAML's node tree, which keeps line numbers and leaves every scalar as text, so YAML's own
 * guesses ({@code no}, {@code 010}, {@code 1.10}) never change a value. A reader that meets a bad value records a
 * problem and carries on with the default, so one pass reports everything; a config with a problem is never returned.
 */
@NullMarked
package io.headgate.server.config;

import org.jspecify.annotations.NullMarked;
