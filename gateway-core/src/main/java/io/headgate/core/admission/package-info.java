/**
 * The scheduler and its four stages: {@code TokenGate}, {@code ChannelSlots}, {@code PriorityCallQueue} and
 * {@code ShedPolicy}. {@link io.headgate.core.admission.Scheduler} is the way in.
 *
 * <pre>
 * submit ─ Client quota ─ Router ─ ChannelPicker ─ (TokenGate and ChannelSlots) ─ grant
 *                                       ▲ │ no room                                 │
 *                    PriorityCallQueue ─┘ └─ ShedPolicy: wait, degrade or refuse    │
 *                             ▲                                                     │
 *                             └──────── RetryPolicy ◄─ Feedback ◄─ headers, finish ─┘
 * </pre>
 *
 * <h2>Who owns what</h2>
 *
 * A {@code Route} (a model on an API) owns no capacity. Its targets each name a {@code ProviderChannel}, which has
 * slots and health, and pools of an {@code Account}, which have budgets. The {@code Dispatcher} checks them all and
 * only then takes from any, so a waiting call holds nothing.
 *
 * <h2>Rounds</h2>
 *
 * A call with nobody ahead of it in its lane tries its targets at once, and never touches the queue. Waiting calls move
 * in rounds. A round offers each lane's first call a target, in order of class and fair share. A call that does not fit
 * claims the one pool where it will fit soonest. Until the next round, calls of its own class or a lower one may not
 * draw on that pool, so small calls cannot starve a large one; other pools stay in use. What is left of a short
 * window is not claimed, since it is lost at the turn. A first-class call that will be late anyway claims against its
 * own class only once it has waited two seconds, so that it does not make the small ones late too; for as long, and
 * after an outage, its client's calls that can still be on time go ahead of it. A round is run when its timer fires or
 * when something that a waiting call watches changes, so a backlog costs unrelated calls nothing.
 *
 * <h2>Fairness</h2>
 *
 * Start-time fair queuing: each client has a start tag, the lowest goes next, and a grant adds tokens / weight to it. A
 * client that begins to wait takes up the tag last served, so idle time earns nothing. Tags are kept for each
 * bottleneck, so heavy use of one model does not count against a client on another. Two clients that both stay
 * backlogged differ by about one of their largest calls.
 *
 * <h2>Known limits</h2>
 *
 * <ul>
 *   <li>A call is charged to its client's tag by its estimate, which is not corrected afterwards.
 *   <li>A route's bottleneck is that of its first target. Routes that only partly overlap take turns by age.
 *   <li>A round takes time in proportion to the number of lanes that wait.
 * </ul>
 */
@NullMarked
package io.headgate.core.admission;

import org.jspecify.annotations.NullMarked;
