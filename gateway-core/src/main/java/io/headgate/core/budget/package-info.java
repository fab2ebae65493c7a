/**
 * What providers will accept: budgets as their headers report them, as configured, and as inferred from 429s.
 *
 * <h2>The level</h2>
 *
 * A header says that R was left at some moment s. By the time it arrives, more has been sent and more has refilled.
 * Let X(t) be the {@code Ledger}'s running total of everything that a provider might charge for (a {@code Tally}), w
 * the weights of its charge rule, r the refill and f the rate at which others use the same budget. Then
 *
 * <pre>
 * level(t) = min(ceiling(t), R + (r - f)(t - s) - w · (X(t) - X(s)))
 * </pre>
 *
 * The ceiling ({@code FilteredLevel}) is a local bucket that was full at s; it stands for the refill that is lost at
 * the capacity. Each attempt keeps X at its own send, so nothing is replayed, and a stale or reordered header costs no
 * more than a fresh one.
 *
 * <h2>Learning the rule</h2>
 *
 * The second term is linear in (w, R, f), so a Kalman filter ({@code LevelFilter}) estimates them all from successive
 * headers, starting from the provider's profile. Calls differ in size and spacing, which is what tells "max_tokens is
 * charged" from "someone else uses this key". The filter's covariance gives the margin: wide on a cold start and for a
 * burst that no header has covered, and a fraction of one call once the rule is known. What the rule cannot explain,
 * such as another tokenizer, is measured as noise, and widens the margin in turn.
 *
 * <p>No provider says whether s is the request's arrival or the reply's departure, so a {@code FilterBank} tries both.
 *
 * <h2>The shape</h2>
 *
 * {@code Refill} finds r from the reset headers. In a bucket, reset and remaining lie on one line ({@code BucketLine}).
 * Once they refute that, the budget is a fixed {@code Window}, whose {@code Turn} each reset bounds from both sides. If
 * resets move on before the turn, or a turn brings nothing back, the window slides, and its level is the limit less
 * what the ledger shows within it ({@code SlidingLevel}).
 *
 * <h2>Limits that no header shows</h2>
 *
 * A 429 with room left in every reported budget goes to {@code HiddenLimits}. If the last second held more than a
 * second's worth of a reported limit, calls are spaced evenly ({@code Slice}), or packed into each second once two
 * refusals agree on where it turns ({@code SecondWindow}). A refusal places the turn by its hint, or without one by the
 * ledger: the window reaches back far enough to have had no room for that call, and not so far that it would have
 * refused an earlier one. If refusals go on, the second is taken to slide.
 *
 * <p>Otherwise the traffic accepted between 429s gives the rate ({@code RateGauge}), which is enforced and then raised
 * until it is refused again. That measure misses what overflowed the provider's bucket, so the floor is kept small.
 *
 * <p>A configured limit gives a rate but no level. The first class may spend all of it at once; beside that class, the
 * lower ones start from an empty bucket and outrun the refill only gradually ({@code ProvenLevel}).
 *
 * <h2>Known limits</h2>
 *
 * <ul>
 *   <li>A sliding window of over a minute is followed as a bucket whose level each header corrects.
 *   <li>In a sliding window the charge rule is only scaled, not learned term by term.
 *   <li>A fixed window's turn is known only as closely as the quickest reply, which costs quota if it lasts a second.
 *   <li>Without headers, a wrong charge rule shows only as a lower inferred rate, unless charging for output caps gives
 *       the rate of a configured limit.
 * </ul>
 */
@NullMarked
package io.headgate.core.budget;

import org.jspecify.annotations.NullMarked;
