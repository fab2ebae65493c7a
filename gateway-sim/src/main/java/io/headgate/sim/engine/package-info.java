/**
 * Runs the real scheduler against simulated providers on a virtual clock. One thread and one seed decide everything, so
 * a run can be repeated exactly.
 *
 * <p>A {@link io.headgate.sim.engine.World} holds the clock, the providers and the network to them. Clients call a
 * {@link io.headgate.sim.engine.Front}: one {@link io.headgate.sim.engine.GatewayNode}, or anything that spreads calls
 * over several nodes of one world.
 */
@NullMarked
package io.headgate.sim.engine;

import org.jspecify.annotations.NullMarked;
