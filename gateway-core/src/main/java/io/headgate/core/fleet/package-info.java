/**
 * How replicas act as one gateway, with no leader and no message on a call's path.
 *
 * <p>A few times a second each replica writes one {@link io.headgate.core.fleet.Report} to a store and, in the same
 * atomic step, reads everyone's. A report holds absolute values only, so one that is lost or repeated does no harm and
 * an empty store is full again after one round. No two clocks are compared: reports carry durations.
 *
 * <p><b>Rates.</b> Every replica models the whole of each budget, and charges it for what its peers report ({@link
 * io.headgate.core.fleet.Odometer}). Nothing is stranded on a quiet replica, and the floor that keeps lower classes
 * from the last tokens holds across the fleet. Since the model is a round or two old, a {@link
 * io.headgate.core.fleet.Pacer} for each class keeps all replicas from spending the same tokens at once.
 *
 * <p><b>Slots.</b> Every replica works out the same division from the same reports ({@link
 * io.headgate.core.fleet.SlotDivision}), but safety does not rest on their agreeing. A replica never runs more calls
 * than its published claim, and raises its {@link io.headgate.core.fleet.SlotLease} only to what the claims that it
 * read <i>after</i> publishing its own leave free. Of two replicas, the later to write sees the other's claim, so the
 * leases never add up to more than the limit.
 *
 * <p><b>Switches</b> such as drains are {@link io.headgate.core.fleet.Register}s, where the latest change wins.
 *
 * <p><b>Without the store</b> a replica keeps to one Nth of everything. Those that still reach it forget a silent peer
 * and lend its part out, so with k of N cut off the fleet can be over by k/N.
 */
@NullMarked
package io.headgate.core.fleet;

import org.jspecify.annotations.NullMarked;
