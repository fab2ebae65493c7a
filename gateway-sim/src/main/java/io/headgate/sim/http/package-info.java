/** The simulated provider and the simulated clients on real sockets, for the demo, integration tests and benchmarks. */
@NullMarked
package io.headgate.sim.http;

import org.jspecify.annotations.NullMarked;
