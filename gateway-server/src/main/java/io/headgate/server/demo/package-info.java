/** The real gateway in front of simulated providers: the demo, and the rehearsal that {@code prepare} records. */
@NullMarked
package io.headgate.server.demo;

import org.jspecify.annotations.NullMarked;
