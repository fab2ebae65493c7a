/** What operators see and do. The server feeds {@link Monitoring} and starts an {@link AdminServer} on it. */
@NullMarked
package io.headgate.admin;

import org.jspecify.annotations.NullMarked;
