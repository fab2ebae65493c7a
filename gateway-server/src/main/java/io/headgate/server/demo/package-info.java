/** The real gateway in front of simulated providers, beside the same traffic with no gateway. */
@NullMarked
package io.headgate.server.demo;

import org.jspecify.annotations.NullMarked;
